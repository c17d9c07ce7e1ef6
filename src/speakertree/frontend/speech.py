"""The features of a set of utterances, and how they become a model's input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from speakertree.parallel import thread_map
from speakertree.ragged import offsets_of, owners, rows_of

FRAMES_PER_SECOND = 100
CEPSTRA = 13  # the first columns: log energy and c1 to c12. A pretrained encoder's features follow them
CONTEXT = 4  # frames on each side that a projection sees
CHUNK = 8192


@dataclass(frozen=True)
class Speech:
    ids: list[str]
    frames: np.ndarray  # [T, K] float32 static features
    active: np.ndarray  # [T] bool: where the VAD found speech
    offsets: np.ndarray  # [utterances + 1]

    @classmethod
    def join(cls, parts: Sequence["Speech"]) -> Self:
        return cls(
            [name for part in parts for name in part.ids],
            np.concatenate([part.frames for part in parts]),
            np.concatenate([part.active for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, utterances: Sequence[int] | np.ndarray) -> Self:
        rows, offsets = rows_of(self.offsets, np.asarray(utterances, int))
        return type(self)([self.ids[u] for u in utterances], self.frames[rows], self.active[rows], offsets)

    def named(self, ids: Sequence[str]) -> Self:
        """The utterances of these IDs that are present."""
        position = {name: u for u, name in enumerate(self.ids)}
        return self.take([position[name] for name in ids if name in position])

    @property
    def seconds(self) -> float:
        return len(self.frames) / FRAMES_PER_SECOND

    @property
    def has_speech(self) -> np.ndarray:
        return np.bincount(owners(self.offsets), self.active, len(self)) > 0

    def tree_frames(self) -> np.ndarray:
        """c1 to c12 of the speech frames, unnormalised: a speaker's mean is much of what tells it apart."""
        return self.frames[self.active, 1:CEPSTRA]


def bounds_of(offsets: np.ndarray) -> np.ndarray:
    """The first and end frame of each utterance: [U, 2]."""
    return np.stack([offsets[:-1], offsets[1:]], axis=1)


def spliced(frames: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The frames at `rows`, each with its neighbours; an utterance's edge frames stand in beyond its ends."""
    utterance = np.searchsorted(offsets, rows, side="right")
    around = rows[:, None] + np.arange(-CONTEXT, CONTEXT + 1)
    around.clip(offsets[utterance - 1, None], offsets[utterance, None] - 1, out=around)
    return frames.take(around.ravel(), axis=0).reshape(len(rows), around.shape[1] * frames.shape[1])


def chunks(count: int) -> Iterator[np.ndarray]:
    return (np.arange(start, min(start + CHUNK, count)) for start in range(0, count, CHUNK))


def project(frames: np.ndarray, offsets: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """Spliced frames times a matrix [(2 CONTEXT + 1) K, D]. Deltas and LDA are both of this form."""
    projected, projection = np.empty((len(frames), projection.shape[1]), np.float32), projection.astype(np.float32)

    def fill(rows: np.ndarray) -> None:
        np.matmul(spliced(frames, offsets, rows), projection, out=projected[rows[0] : rows[-1] + 1])

    thread_map(fill, chunks(len(frames)))
    return projected


def delta_projection(statics: int) -> np.ndarray:
    """The projection to statics, deltas and delta-deltas, by regression over two frames on each side."""
    slope = np.arange(-2, 3) / 10
    filters = np.stack([np.pad([1.0], CONTEXT), np.pad(slope, CONTEXT - 2), np.convolve(slope, slope)], axis=1)
    return np.kron(filters, np.eye(statics))


def runs(mask: np.ndarray) -> np.ndarray:
    """The first and end index of each stretch of true values: [N, 2]."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
