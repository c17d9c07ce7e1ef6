"""Viterbi training of the four systems. Each starts from the alignment of the one before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from speakertree.frontend.normalise import moments, normalise, typical
from speakertree.frontend.speech import CEPSTRA, CONTEXT, Speech, chunks, delta_projection, project, spliced
from speakertree.gmm import kernels, transforms
from speakertree.hmm import estimation
from speakertree.hmm.alignment import Aligner, Alignment
from speakertree.hmm.model import AcousticModel
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.tying import STATES, Tying
from speakertree.parallel import thread_map
from speakertree.ragged import offsets_of
from speakertree.settings import System

LDA_DIM = 40
MLLT_FRAMES = 100_000
FMLLR_PRIOR = 100.0  # frames
MONO_GAUSSIANS_PER_STATE, MOST_GAUSSIANS = 8, 40_000


@dataclass(frozen=True)
class TrainingSet:
    speech: Speech  # normalised
    typical: np.ndarray
    texts: list[str]
    speaker_offsets: np.ndarray  # [speakers + 1] frames
    pronouncer: Pronouncer
    with_mfcc: bool  # or only with a pretrained encoder's features

    @classmethod
    def of(
        cls, speakers: Sequence[tuple[Speech, Sequence[str]]], pronouncer: Pronouncer, with_mfcc: bool = True
    ) -> Self:
        prior = typical([speech for speech, _ in speakers])
        return cls(
            Speech.join([normalise(speech, moments(speech), prior) for speech, _ in speakers]),
            prior,
            [text for _, texts in speakers for text in texts],
            offsets_of([len(speech.frames) for speech, _ in speakers]),
            pronouncer,
            with_mfcc,
        )

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self.pronouncer, self.texts)

    @property
    def columns(self) -> np.ndarray:
        """Whether each static feature is used."""
        return self.with_mfcc | (np.arange(self.speech.frames.shape[1]) >= CEPSTRA)

    @property
    def first_projection(self) -> np.ndarray:
        """MFCCs get deltas. An encoder's features have their context already."""
        changing = self.columns & (np.arange(len(self.columns)) < CEPSTRA)
        return delta_projection(len(self.columns))[:, np.r_[self.columns, changing, changing]]

    def features(self, projection: np.ndarray) -> np.ndarray:
        return project(self.speech.frames, self.speech.offsets, projection)


class Size(NamedTuple):
    states: int
    gaussians: int

    @classmethod
    def for_frames(cls, frames: int, states: int | None, gaussians: int | None) -> "Size":
        """About 1,000 states and 8,000 Gaussians for two hours of speech, unless given."""
        return cls(states or round(1.1 * frames**0.5), gaussians or min(round(0.6 * frames**0.7), MOST_GAUSSIANS))


@dataclass(frozen=True)
class Trained:
    model: AcousticModel
    alignment: Alignment


class _Trainer:
    """A model in the making, with its frames and their alignment."""

    def __init__(
        self, data: TrainingSet, projection: np.ndarray, alignment: Alignment, rng: np.random.Generator
    ) -> None:
        self.data, self.projection, self.alignment, self.rng = data, projection, alignment, rng
        self.frames = data.features(projection)

    def start(self, tying: Tying) -> None:
        self.tying = tying
        self._follow(self.alignment)
        self.mixtures = estimation.single_gaussians(self.frames, self.states, len(tying.mixture_roots))

    def tie(self, leaves: int) -> None:
        self.start(estimation.tie(self.frames, self.alignment, len(self.data.pronouncer.units), leaves))

    def _follow(self, alignment: Alignment) -> None:
        self.alignment, self.states = alignment, alignment.states(self.tying)
        self.stay = estimation.stay_probabilities(alignment, self.tying)

    @property
    def model(self) -> AcousticModel:
        return AcousticModel(self.data.typical, self.projection, self.tying, self.stay, self.mixtures)

    def realign(self) -> None:
        self._follow(self.data.aligner.align(self.model, self.frames, self.data.speech.offsets))

    def estimate(self, gaussians: float) -> None:
        self.mixtures = estimation.reestimate(self.mixtures, self.frames, self.states, gaussians, self.rng)

    def growth(self, gaussians: int, steps: int) -> np.ndarray:
        """The totals by which to reach a size, each a like multiple of the last."""
        return np.geomspace(len(self.mixtures.weights), max(gaussians, len(self.mixtures)), steps + 1)[1:]

    def rotate(self) -> None:
        """One step of MLLT."""
        sample = slice(None, None, max(1, len(self.frames) // MLLT_FRAMES))
        rotation = transforms.mllt(self.mixtures, self.frames[sample], self.model.speech_only(self.states[sample])).T
        self.mixtures = replace(self.mixtures, means=self.mixtures.means @ rotation)
        self.projection = self.projection @ rotation
        del self.frames
        self.frames = self.data.features(self.projection)

    @property
    def result(self) -> Trained:
        return Trained(self.model, self.alignment)


def _mono(data: TrainingSet, previous: Trained | None, size: Size, rng: np.random.Generator) -> Trained:
    units, speech = len(data.pronouncer.units), data.speech
    alignment = previous.alignment if previous else data.aligner.flat_start(speech.active, speech.offsets)
    trainer = _Trainer(data, data.first_projection, alignment, rng)
    trainer.start(Tying.monophones(units))
    growth = trainer.growth(min(MONO_GAUSSIANS_PER_STATE * STATES * units, size.gaussians), 7)
    for total in [*[0] * 5, *np.repeat(growth, 2)]:  # single Gaussians find the boundaries before mixtures fix them
        if not previous:
            trainer.realign()
        trainer.estimate(total)
    return trainer.result


def _tri(data: TrainingSet, previous: Trained, size: Size, rng: np.random.Generator) -> Trained:
    trainer = _Trainer(data, previous.model.projection, previous.alignment, rng)
    trainer.tie(size.states)
    for total in [0, *np.repeat(trainer.growth(size.gaussians, 3), 2)]:
        trainer.estimate(total)
        trainer.realign()
    trainer.estimate(size.gaussians)
    return trainer.result


def _discriminants(data: TrainingSet, states: np.ndarray) -> np.ndarray:
    speech, used = data.speech, np.tile(data.columns, 2 * CONTEXT + 1)
    width, dim = len(used), max(LDA_DIM, data.columns.sum())
    scatter, stats = np.zeros((width, width)), np.zeros((states.max() + 2, 1 + 2 * width))
    for rows in chunks(len(states)):
        rows = rows[states[rows] >= 0]
        points = spliced(speech.frames, speech.offsets, rows)
        scatter += points.T @ points
        kernels.add_frames(points, states[rows], stats)
    directions = transforms.lda(scatter[used][:, used], stats[:, 1 : 1 + width][:, used], stats[:, 0], dim)
    return np.eye(width)[:, used] @ directions


def _lda(data: TrainingSet, previous: Trained, size: Size, rng: np.random.Generator) -> Trained:
    projection = _discriminants(data, previous.model.speech_only(previous.alignment.states(previous.model.tying)))
    trainer = _Trainer(data, projection, previous.alignment, rng)
    trainer.tie(size.states)
    for total in [0, 0, *trainer.growth(size.gaussians, 3)]:
        trainer.rotate()
        trainer.estimate(total)
        if total:
            trainer.realign()
    trainer.estimate(size.gaussians)
    return trainer.result


def _sat(data: TrainingSet, previous: Trained, size: Size, rng: np.random.Generator) -> Trained:
    trainer = _Trainer(data, previous.model.projection, previous.alignment, rng)
    plain, speakers = trainer.frames.copy(), list(map(slice, data.speaker_offsets[:-1], data.speaker_offsets[1:]))
    maps = [np.eye(plain.shape[1], plain.shape[1] + 1)] * len(speakers)

    def normalise_speakers() -> None:
        def one(speaker: int) -> None:
            own = speakers[speaker]
            maps[speaker] = transforms.fmllr(trainer.mixtures, plain[own], states[own], FMLLR_PRIOR, maps[speaker])
            trainer.frames[own] = transforms.apply_affine(maps[speaker], plain[own])

        states = trainer.model.speech_only(trainer.states)
        thread_map(one, range(len(speakers)))

    # Against single Gaussians first: mixtures would model the very differences that the transforms should remove.
    trainer.start(previous.model.tying)
    for _ in range(3):
        normalise_speakers()
        trainer.estimate(0)
    trainer.realign()
    trainer.tie(size.states)
    for step, total in enumerate(trainer.growth(size.gaussians, 3)):
        trainer.estimate(total)
        trainer.realign()
        if not step:
            normalise_speakers()
        trainer.estimate(total)

    # The first pass needs Gaussians for features as they come. Sharing the tying lets both passes share one graph.
    canonical, trainer.frames = trainer.mixtures, plain
    trainer.start(trainer.tying)
    for total in trainer.growth(size.gaussians, 4):
        trainer.estimate(total)
    return Trained(replace(trainer.model, canonical=canonical), trainer.alignment)


def train(
    system: System,
    data: TrainingSet,
    previous: Trained | None,
    rng: np.random.Generator,
    states: int | None = None,
    gaussians: int | None = None,
) -> Trained:
    """`previous` is the system before this one, trained on the same utterances; without one, `mono` starts flat."""
    size = Size.for_frames(len(data.speech.frames), states, gaussians)
    if previous is None or system == "mono":
        return _mono(data, previous, size, rng)
    return {"tri": _tri, "lda": _lda, "sat": _sat}[system](data, previous, size, rng)
