"""Whisper in torch."""

from functools import cache
from typing import Any

import numpy as np
import soxr
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration, logging

from speakertree.pretrained.hub import Pretrained
from speakertree.pretrained.precision import number_type

RATE, WINDOW = 16000, 480_000  # Whisper hears 30 s at a time


@cache
def load(model: Pretrained) -> tuple[Any, WhisperFeatureExtractor]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder, device = model.folder(), "cuda" if torch.cuda.is_available() else "cpu"
    network: Any = WhisperForConditionalGeneration.from_pretrained(folder, dtype=number_type(device))
    return network.to(device), WhisperFeatureExtractor.from_pretrained(folder)


def resampled(samples: np.ndarray, rate: int) -> np.ndarray:
    return samples if rate == RATE else soxr.resample(samples, rate, RATE)
