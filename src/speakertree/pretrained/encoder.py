"""From Whisper's layers to a few features that stand beside the MFCCs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from speakertree.frontend.speech import Speech
from speakertree.pretrained.hub import Pretrained, require_extra
from speakertree.ragged import owners

# MFCC frame t is centred at 10 t + 12.5 ms, and the encoder's row r at 20 r ms.
FRAMES_PER_ROW, FRAME_LAG = 2, 1.25


@dataclass(frozen=True)
class Activations:
    ids: list[str]
    rows: np.ndarray  # [R, layers x width] float16
    offsets: np.ndarray  # [utterances + 1]

    def positions(self, speech: Speech) -> np.ndarray:
        """Where each frame of some of these utterances lies among the rows, as a fraction."""
        index, utterance = {name: u for u, name in enumerate(self.ids)}, owners(speech.offsets)
        within = (np.arange(len(utterance)) - speech.offsets[utterance] + FRAME_LAG) / FRAMES_PER_ROW
        own = np.array([index[name] for name in speech.ids], int)[utterance]
        return np.minimum(self.offsets[own] + within, self.offsets[own + 1] - 1)


@dataclass(frozen=True)
class Projection:
    """A network with one hidden layer."""

    first: np.ndarray  # [layers x width, hidden]
    bias: np.ndarray
    second: np.ndarray  # [hidden, features]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.maximum(rows.astype(np.float32) @ self.first + self.bias, 0) @ self.second

    def extend(self, speech: Speech, activations: Activations) -> Speech:
        """The speech with the projected rows as further columns, interpolated to its frames."""
        # Utterance by utterance, since BLAS rounds by the size of its input.
        reduced = np.concatenate([self(rows) for rows in np.split(activations.rows, activations.offsets[1:-1])])
        share, whole = np.modf(activations.positions(speech))
        share, before = share[:, None].astype(np.float32), whole.astype(int)
        between = (1 - share) * reduced[before] + share * reduced[np.minimum(before + 1, len(reduced) - 1)]
        return replace(speech, frames=np.hstack([speech.frames, between]))


@dataclass(frozen=True)
class Tap:
    """Some layers of a model's encoder."""

    model: Pretrained
    layers: list[int]  # counted from 1, rising

    @classmethod
    def restored(cls, fields: dict[str, Any] | None) -> Self | None:
        return cls(Pretrained(**fields["model"]), fields["layers"]) if fields else None

    def activations(self, audio: Mapping[str, np.ndarray], rate: int) -> Activations:
        require_extra(self.model.name)
        from speakertree.pretrained.layers import layer_outputs  # it brings torch

        return Activations(list(audio), *layer_outputs(self.model, self.layers, list(audio.values()), rate))


@dataclass(frozen=True)
class Encoder:
    tap: Tap
    projection: Projection

    def extend(self, speech: Speech, audio: Mapping[str, np.ndarray], rate: int) -> Speech:
        return self.projection.extend(speech, self.tap.activations(audio, rate))
