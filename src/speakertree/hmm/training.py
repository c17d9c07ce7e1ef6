"""Viterbi training of the four systems. Each starts from the alignment of the one before."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from speakertree.frontend.normalise import moments, normalise, typical
from speakertree.frontend.speech import CONTEXT, Speech, chunks, delta_projection, project, spliced
from speakertree.gmm import kernels, transforms
from speakertree.gmm.mixtures import Mixtures
from speakertree.hmm.alignment import Aligner, Alignment
from speakertree.hmm.clustering import grow_tying
from speakertree.hmm.model import AcousticModel
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.tying import STATES, UNKNOWN, Tying
from speakertree.parallel import thread_map
from speakertree.ragged import offsets_of

def K(n, d): return type(d)(os.environ.get(n, d))

VARIANCE_FLOOR = K("FLOOR", 0.01)  # of the variance of all frames
SMOOTHING = K("SMOOTH", 60.0)  # frames of its state's average variance that each Gaussian gets
MIN_GAUSSIAN_FRAMES, MIN_STATE_FRAMES = K("MING", 25), K("MINS", 60)
SIZE_POWER = K("POW", 0.4)  # a state's share of the Gaussians grows as this power of its frames
LDA_DIM = K("LDADIM", 40)
FMLLR_PRIOR = K("FPRIOR", 100.0)  # frames


@dataclass(frozen=True)
class TrainingSet:
    speech: Speech  # normalised
    typical: np.ndarray
    texts: list[str]
    speaker_offsets: np.ndarray  # [speakers + 1] frames
    pronouncer: Pronouncer

    @classmethod
    def of(cls, speakers: Sequence[tuple[Speech, Sequence[str]]], pronouncer: Pronouncer) -> "TrainingSet":
        prior = typical([speech for speech, _ in speakers])
        return cls(
            Speech.join([normalise(speech, moments(speech), prior) for speech, _ in speakers]),
            prior,
            [text for _, texts in speakers for text in texts],
            offsets_of([len(speech.frames) for speech, _ in speakers]),
            pronouncer,
        )

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self.pronouncer, self.texts)

    def features(self, projection: np.ndarray) -> np.ndarray:
        return project(self.speech.frames, self.speech.offsets, projection)

    def align(self, model: AcousticModel, frames: np.ndarray) -> Alignment:
        return self.aligner.align(model, frames, self.speech.offsets)


@dataclass(frozen=True)
class Size:
    states: int
    gaussians: int


def variance_floor(frames: np.ndarray) -> np.ndarray:
    return VARIANCE_FLOOR * frames[:: max(1, len(frames) // 20000)].var(axis=0, dtype=np.float64) + 1e-8


def _stay_probabilities(alignment: Alignment, tying: Tying) -> np.ndarray:
    visits, count = alignment.visits(tying), len(tying.mixture_roots)
    frames, entries = np.bincount(visits, alignment.durations.ravel(), count), np.bincount(visits, minlength=count)
    return np.clip(1 - (entries + 1) / (frames + 3), 0.1, 0.95)


def _allocate(frames: np.ndarray, total: float) -> np.ndarray:
    """Gaussians per state. Scoring goes four at a time, so larger mixtures are rounded to fours."""
    share = frames**SIZE_POWER
    sizes = total * share / share.sum()
    sizes = np.where(sizes > 4, 4 * np.round(sizes / 4), np.round(sizes))
    return np.clip(sizes, 1, np.maximum(frames // MIN_GAUSSIAN_FRAMES, 1)).astype(int)


def _grow(mixtures: Mixtures, frames: np.ndarray, states: np.ndarray, total: float, rng: np.random.Generator) -> Mixtures:
    """Split toward `total` Gaussians, and re-estimate on a fixed alignment."""
    sizes = _allocate(np.bincount(states + 1, minlength=len(mixtures) + 1)[1:], total)
    return mixtures.resize(sizes, rng).fit_states(frames, states, K("EM", 4), variance_floor(frames), SMOOTHING)[0]


def _single_gaussians(frames: np.ndarray, states: np.ndarray, count: int) -> Mixtures:
    flat = Mixtures.flat(frames[:: max(1, len(frames) // 20000)], count)
    return flat.fit_states(frames, states, 1, variance_floor(frames), SMOOTHING)[0]


def _tie(frames: np.ndarray, alignment: Alignment, units: int, leaves: int) -> Tying:
    shape = (STATES * units, units, units, 4)
    contexts = np.repeat(alignment.contexts * (alignment.unit > UNKNOWN)[:, None], STATES, axis=0)
    roots = (STATES * alignment.unit[:, None] + np.arange(STATES)).ravel()
    seen, index = np.unique(np.ravel_multi_index((roots, *contexts.T), shape), return_inverse=True)
    stats = np.zeros((len(seen), 1 + 2 * frames.shape[1]))
    kernels.add_frames(frames, alignment.per_frame(index), stats)
    root, *context = np.unravel_index(seen, shape)
    return grow_tying(root, np.stack(context, axis=1), stats, units, leaves, MIN_STATE_FRAMES, variance_floor(frames))


Respace = Callable[[AcousticModel, np.ndarray, np.ndarray], tuple[AcousticModel, np.ndarray]]


def _train(
    data: TrainingSet,
    projection: np.ndarray,
    tying: Tying,
    frames: np.ndarray,
    alignment: Alignment,
    gaussians: int,
    schedule: str,
    rng: np.random.Generator,
    respace: Respace | None = None,
) -> tuple[AcousticModel, Alignment, np.ndarray]:
    """Follow a schedule: `a` realigns, `e` re-estimates, `g` grows the mixtures too, `t` updates the features."""
    states, count = alignment.states(tying), len(tying.mixture_roots)
    model = AcousticModel(data.typical, projection, tying, _stay_probabilities(alignment, tying), _single_gaussians(frames, states, count))
    total, growth = float(count), max(gaussians / count, 1) ** (1 / max(schedule.count("g") - 1, 1))
    for step in schedule:
        if step == "a":
            alignment = data.align(model, frames)
            states, model = alignment.states(tying), replace(model, stay=_stay_probabilities(alignment, tying))
        elif step == "t" and respace:
            model, frames = respace(model, frames, states)
        else:
            total = min(total * growth, max(gaussians, count)) if step == "g" else total
            model = replace(model, mixtures=_grow(model.mixtures, frames, states, total, rng))
    return model, alignment, frames


def train_mono(data: TrainingSet, size: Size, rng: np.random.Generator) -> tuple[AcousticModel, Alignment]:
    projection, tying = delta_projection(data.speech.frames.shape[1]), Tying.monophones(len(data.pronouncer.units))
    start = data.aligner.flat_start(data.speech.active, data.speech.offsets)
    schedule = K("MONO", "aeaeaeaeaeaeagaeagaeagaeagaeagaeagaeaeae")
    return _train(data, projection, tying, data.features(projection), start, size.gaussians, schedule, rng)[:2]


def train_tri(data: TrainingSet, alignment: Alignment, size: Size, rng: np.random.Generator) -> tuple[AcousticModel, Alignment]:
    projection = delta_projection(data.speech.frames.shape[1])
    frames = data.features(projection)
    tying = _tie(frames, alignment, len(data.pronouncer.units), size.states)
    return _train(data, projection, tying, frames, alignment, size.gaussians, K("TRI", "aeagaeagaeagaeagaeae"), rng)[:2]


def _lda(speech: Speech, states: np.ndarray, count: int) -> np.ndarray:
    width = (2 * CONTEXT + 1) * speech.frames.shape[1]
    scatter, stats = np.zeros((width, width)), np.zeros((count, 1 + 2 * width))
    for rows in chunks(len(states)):
        rows = rows[states[rows] >= 0]
        points = spliced(speech.frames, speech.offsets, rows)
        scatter += points.T @ points
        kernels.add_frames(points, states[rows], stats)
    return transforms.lda(scatter, stats[:, 1 : 1 + width], stats[:, 0], LDA_DIM)


def train_lda(
    data: TrainingSet, previous: AcousticModel, alignment: Alignment, size: Size, rng: np.random.Generator
) -> tuple[AcousticModel, Alignment]:
    def rotate(model: AcousticModel, frames: np.ndarray, states: np.ndarray) -> tuple[AcousticModel, np.ndarray]:
        sample = slice(None, None, max(1, len(frames) // 100000))
        rotation = transforms.mllt(model.mixtures, frames[sample], model.speech_only(states[sample])).T.astype(np.float32)
        mixtures = replace(model.mixtures, means=model.mixtures.means @ rotation)
        return replace(model, projection=model.projection @ rotation, mixtures=mixtures), frames @ rotation

    projection = _lda(data.speech, previous.speech_only(alignment.states(previous.tying)), len(previous.mixtures))
    frames = data.features(projection)
    tying = _tie(frames, alignment, len(data.pronouncer.units), size.states)
    return _train(data, projection, tying, frames, alignment, size.gaussians, K("LDA", "teteagtegtgagae"), rng, rotate)[:2]


def train_sat(
    data: TrainingSet, previous: AcousticModel, alignment: Alignment, size: Size, rng: np.random.Generator
) -> tuple[AcousticModel, Alignment]:
    plain = data.features(previous.projection)
    speakers = [slice(*ends) for ends in zip(data.speaker_offsets, data.speaker_offsets[1:], strict=False)]
    maps: list[np.ndarray | None] = [None] * len(speakers)

    def adapt(model: AcousticModel, frames: np.ndarray, states: np.ndarray) -> tuple[AcousticModel, np.ndarray]:
        def one(speaker: int) -> None:
            own = speakers[speaker]
            maps[speaker] = new = transforms.fmllr(model.mixtures, plain[own], states[own], FMLLR_PRIOR, maps[speaker])
            frames[own] = transforms.apply_affine(new, plain[own])

        states = model.speech_only(states)
        thread_map(one, range(len(speakers)))
        return model, frames

    _, frames = adapt(previous, np.empty_like(plain), alignment.states(previous.tying))
    tying = _tie(frames, alignment, len(data.pronouncer.units), size.states)
    schedule = K("SAT", "teagtegtgagae")
    model, alignment, _ = _train(data, previous.projection, tying, frames, alignment, size.gaussians, schedule, rng, adapt)
    first_pass, _, _ = _train(data, previous.projection, tying, plain, alignment, size.gaussians, "gggg", rng)
    return replace(model, mixtures=first_pass.mixtures, canonical=model.mixtures), alignment
