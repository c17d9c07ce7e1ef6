"""The outputs of the encoder's layers, at the cost of a clip's own length.

Whisper pads every clip to 30 s, which for a sentence is seven times the work, and without the padding its layers give
other outputs. But the padding's keys and values hardly depend on the clip. So they are worked out once, after a
made-up sound, and every clip attends to a sample of them.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from speakertree.pretrained.hub import Pretrained
from speakertree.pretrained.network import RATE, WINDOW, load, resampled
from speakertree.ragged import offsets_of

LENGTH_STEP = 8000  # samples; clips are padded to a multiple of it
BATCH_SECONDS = {"cpu": 20, "cuda": 240}
PEAK = 0.5
PADDING_STRIDE = 5  # rows of padding that one stands for
SOUND_ROWS = 50  # the made-up sound lasts a second
Memory = tuple[Tensor, Tensor]  # a layer's keys and values, [batch, heads, rows, width]


def _attend(attention: Any, hidden: Tensor, padding: Memory | None) -> tuple[Tensor, Memory]:
    projections = attention.q_proj, attention.k_proj, attention.v_proj
    queries, keys, values = (
        each(hidden).unflatten(2, (attention.num_heads, -1)).transpose(1, 2) for each in projections
    )
    bias, (clips, rows, _) = None, hidden.shape
    if padding:
        later = (part[:, :, max(rows, SOUND_ROWS) :: PADDING_STRIDE].expand(clips, -1, -1, -1) for part in padding)
        keys, values = (torch.cat(pair, dim=2) for pair in zip((keys, values), later, strict=True))
        bias = keys.new_zeros(1, keys.shape[2])
        bias[:, rows:] = math.log(PADDING_STRIDE)
    mixed = functional.scaled_dot_product_attention(queries, keys, values, bias)
    return attention.out_proj(mixed.transpose(1, 2).flatten(2)), (keys, values)


def _forward(
    model: Pretrained, batch: list[np.ndarray], padding: Sequence[Memory | None]
) -> Iterator[tuple[Tensor, Memory]]:
    """The output and the memory of as many layers as `padding` has."""
    network, extractor = load(model)
    encoder = network.get_encoder()
    spectra = extractor(batch, sampling_rate=RATE, padding="longest", return_tensors="pt").input_features
    hidden = functional.gelu(encoder.conv1(spectra.to(network.device, network.dtype)))
    hidden = functional.gelu(encoder.conv2(hidden)).transpose(1, 2)
    hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
    for layer, remembered in zip(encoder.layers, padding, strict=False):
        attended, memory = _attend(layer.self_attn, layer.self_attn_layer_norm(hidden), remembered)
        hidden = hidden + attended
        hidden = hidden + layer.fc2(functional.gelu(layer.fc1(layer.final_layer_norm(hidden))))
        yield hidden, memory


@cache
def _padding(model: Pretrained, depth: int) -> list[Memory]:
    """The sound is three syllables of a falling buzz, with two formants."""
    time = np.arange(RATE) / RATE
    since_pulse = (130 * time - 20 * time**2) % 1 / 130
    vowel = np.exp(-500 * since_pulse) * sum(np.sin(2 * np.pi * hertz * since_pulse) for hertz in (600, 1300))
    (sound,) = _windows(np.pad(vowel * np.sin(3 * np.pi * time) ** 2, (0, WINDOW - RATE)))
    return [memory for _, memory in _forward(model, [sound], [None] * depth)]


def _windows(samples: np.ndarray) -> list[np.ndarray]:
    """Nearly equal parts that fit the encoder. The level is evened out, since Whisper's spectrogram keeps it."""
    padded = np.zeros((max(1, math.ceil(len(samples) / LENGTH_STEP)), LENGTH_STEP), np.float32)
    padded.flat[: len(samples)] = samples * (PEAK / max(np.abs(samples).max(initial=0), 1e-9))
    return [part.ravel() for part in np.array_split(padded, math.ceil(padded.size / WINDOW))]


@torch.inference_mode()
def _tapped(model: Pretrained, layers: Sequence[int], batch: list[np.ndarray]) -> np.ndarray:
    outputs = enumerate(_forward(model, batch, _padding(model, max(layers))), start=1)
    chosen = [functional.rms_norm(out.float(), out.shape[-1:]) for number, (out, _) in outputs if number in layers]
    return torch.cat(chosen, dim=-1).half().cpu().numpy()


def layer_outputs(
    model: Pretrained, layers: Sequence[int], clips: Sequence[np.ndarray], rate: int
) -> tuple[np.ndarray, np.ndarray]:
    """The layers side by side, 50 rows a second, in float16; and the offsets of each clip's rows.

    Only windows of the same length share a batch. So no mask is needed, and no clip's output depends on the others.
    """
    own = [_windows(resampled(samples, rate)) for samples in clips]
    windows, by_length = [window for parts in own for window in parts], defaultdict(list)
    for index, window in enumerate(windows):
        by_length[len(window)].append(index)
    outputs: dict[int, np.ndarray] = {}
    for length, alike in by_length.items():
        size = max(1, BATCH_SECONDS[load(model)[0].device.type] * RATE // length)
        for batch in (alike[first : first + size] for first in range(0, len(alike), size)):
            outputs.update(zip(batch, _tapped(model, layers, [windows[index] for index in batch]), strict=True))
    rows = [np.empty((0, len(layers) * load(model)[0].config.d_model), np.float16)]
    rows += [outputs[index] for index in range(len(windows))]
    return np.concatenate(rows), offsets_of([len(part) for part in rows[1:]])[offsets_of(list(map(len, own)))]
