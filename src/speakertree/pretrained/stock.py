"""Whisper's own transcripts, untouched by anything that is trained here."""

from collections.abc import Sequence
from statistics import mode
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer

from speakertree.errors import UserError
from speakertree.pretrained.hub import Pretrained
from speakertree.pretrained.network import RATE, WINDOW, load

BATCH = 10
DETECTION_CLIPS = 3
TOKENS_PER_SECOND, MOST_TOKENS = 15, 440  # far above any speech; it only ends a hallucinated loop


class Stock:
    def __init__(self, model: Pretrained) -> None:
        self.network, self.extractor = load(model)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(self.network.name_or_path)
        config = self.network.generation_config
        tokens = config.lang_to_id if getattr(config, "is_multilingual", False) else {}
        self.languages = {number: token.strip("<|>") for token, number in tokens.items()}

    def _inputs(self, clips: Sequence[np.ndarray]) -> Any:
        inputs = self.extractor(
            list(clips),
            sampling_rate=RATE,
            max_length=max(WINDOW, *map(len, clips)),
            return_attention_mask=True,
            return_tensors="pt",
        )
        return inputs.to(self.network.device, self.network.dtype)

    @torch.inference_mode()
    def language_of(self, clips: Sequence[np.ndarray]) -> str:
        """One language for a speaker: a short clip alone is often taken for another."""
        if not self.languages or not clips:
            return "en"
        longest = sorted(clips, key=len, reverse=True)[:DETECTION_CLIPS]
        return self.languages[mode(self.network.detect_language(self._inputs(longest).input_features).tolist())]

    @torch.inference_mode()
    def transcribe(self, clips: Sequence[np.ndarray], language: str) -> list[str]:
        """Greedy decoding of clips at 16 kHz."""
        if language not in (known := sorted(self.languages.values()) or ["en"]):
            raise UserError(f"encoder.language: the model has no language '{language}'. It has: {' '.join(known)}.")
        task = {"language": language, "task": "transcribe"} if self.languages else {}
        order = sorted(range(len(clips)), key=lambda clip: len(clips[clip]))
        short = [clip for clip in order if len(clips[clip]) <= WINDOW]
        batches = [short[first : first + BATCH] for first in range(0, len(short), BATCH)]
        texts: dict[int, str] = {}
        for batch in batches + [[clip] for clip in order[len(short) :]]:
            longest = len(clips[batch[-1]])
            tokens = self.network.generate(
                **self._inputs([clips[clip] for clip in batch]),
                **task,
                max_new_tokens=min(MOST_TOKENS, TOKENS_PER_SECOND * (2 + longest // RATE)),
                return_timestamps=longest > WINDOW,  # by which it walks through a long clip
            )
            texts.update(zip(batch, self.tokenizer.batch_decode(tokens, skip_special_tokens=True), strict=True))
        return [texts[clip].strip() for clip in range(len(clips))]
