"""Forced alignment of transcripts with their frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from speakertree.frontend.speech import bounds_of
from speakertree.gmm.mixtures import Mixtures
from speakertree.hmm.model import AcousticModel
from speakertree.hmm.network import build_network
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.hmm.search import BestPath, Search, Weighting
from speakertree.hmm.tying import BEGINS_WORD, ENDS_WORD, SILENCE, STATES, UNKNOWN, Tying
from speakertree.hmm.viterbi import EVENT, EXIT, INSIDE_WORD
from speakertree.parallel import spans, thread_map
from speakertree.ragged import offsets_of, owners

BEAMS = (15.0, 60.0, 1000.0)  # each is tried on the utterances that failed with the one before
MAX_ACTIVE = 2000
CHUNK_FRAMES = 32768
WEIGHTING = Weighting(silence_cost=0.5)


@dataclass(frozen=True)
class Alignment:
    """One row for each unit that was said. An utterance that could not be aligned has none."""

    unit: np.ndarray
    ends_word: np.ndarray  # bool
    durations: np.ndarray  # [P, STATES] frames
    offsets: np.ndarray  # [U + 1] rows of each utterance
    frame_offsets: np.ndarray  # [U + 1]
    cost: np.ndarray  # [U] of the best path

    @property
    def aligned(self) -> np.ndarray:
        return np.diff(self.offsets) > 0

    @cached_property
    def contexts(self) -> np.ndarray:
        """[P, 3]: the left neighbour, the right neighbour and the position in the word."""
        firsts, lasts = self.offsets[:-1][self.aligned], self.offsets[1:][self.aligned] - 1
        left, right, after_word = np.roll(self.unit, 1), np.roll(self.unit, -1), np.roll(self.ends_word, 1)
        left[firsts] = right[lasts] = SILENCE
        position = BEGINS_WORD * (after_word | (left == SILENCE)) + ENDS_WORD * self.ends_word
        return np.stack([left, right, position], axis=1)

    def per_frame(self, values: np.ndarray) -> np.ndarray:
        """Spread one value per row and state over its frames; the frames of failed utterances get -1."""
        spread = np.full(self.frame_offsets[-1], -1, np.int32)
        spread[np.repeat(self.aligned, np.diff(self.frame_offsets))] = np.repeat(values, self.durations.ravel())
        return spread

    @property
    def roots(self) -> np.ndarray:
        """The tying tree of each row and state: [P * STATES]."""
        return (STATES * self.unit.astype(int)[:, None] + np.arange(STATES)).ravel()

    def visits(self, tying: Tying) -> np.ndarray:
        """The mixture of each row and state, under any tying: [P * STATES]."""
        return tying.mixtures_of(self.roots, np.repeat(self.contexts, STATES, axis=0))

    def states(self, tying: Tying) -> np.ndarray:
        """The mixture of each frame."""
        return self.per_frame(self.visits(tying))


class _Chains(NamedTuple):
    """An automaton with one straight path for each transcript."""

    offsets: np.ndarray
    arc_word: np.ndarray
    arc_cost: np.ndarray
    arc_next: np.ndarray
    backoff_state: np.ndarray
    backoff_cost: np.ndarray
    final_cost: np.ndarray


def _from_paths(paths: Sequence[BestPath], frame_offsets: np.ndarray) -> Alignment:
    traces = [path.events if path.complete else path.events[:0] for path in paths]
    events = np.concatenate([np.empty(0, EVENT), *traces], dtype=EVENT)
    utterance = owners(offsets_of([len(trace) for trace in traces]))
    # Every path closes with an exit, so the event after a state always exists and tells when that state ends.
    entered = np.flatnonzero(events["mixture"] != EXIT)
    durations = (events["frame"][entered + 1] - events["frame"][entered]).reshape(-1, STATES)
    lasts = entered[STATES - 1 :: STATES]
    offsets = offsets_of(np.bincount(utterance[lasts], minlength=len(paths)))
    costs = np.array([path.cost for path in paths])
    return Alignment(
        events["unit"][lasts], events["label"][lasts + 1] > INSIDE_WORD, durations, offsets, frame_offsets, costs
    )


class Aligner:
    """Transcripts, ready to be aligned under any model. Silence may come before, between and after the words."""

    def __init__(self, pronouncer: Pronouncer, texts: Sequence[str]) -> None:
        self.sentences = [text.split() for text in texts]
        words = sorted({word for sentence in self.sentences for word in sentence}) or [""]
        self.spellings = {word: pronouncer.pronounce(word) or [([UNKNOWN], 0.0)] for word in words}
        ids = {word: index for index, word in enumerate(words)}
        state_offsets = offsets_of([len(sentence) + 1 for sentence in self.sentences])
        has_arc = np.ones(state_offsets[-1], bool)
        has_arc[state_offsets[1:] - 1] = False
        chains = _Chains(
            offsets_of(has_arc),
            np.array([ids[word] for sentence in self.sentences for word in sentence], int),
            np.zeros(has_arc.sum()),
            np.flatnonzero(has_arc) + 1,
            np.full(len(has_arc), -1),
            np.zeros(len(has_arc)),
            np.where(has_arc, np.inf, 0),
        )
        self.starts, self.network = state_offsets[:-1], build_network(chains, list(self.spellings.values()))

    def align(
        self, model: AcousticModel, frames: np.ndarray, offsets: np.ndarray, mixtures: Mixtures | None = None
    ) -> Alignment:
        """Align frames in the model's space, under its own Gaussians or under `mixtures`."""
        gaussians, bounds = model.mixtures if mixtures is None else mixtures, bounds_of(offsets)

        def align_span(span: tuple[int, int]) -> list[BestPath]:
            search, own = Search(self.network, model.tying, model.stay, WEIGHTING), slice(*span)
            return search.run_until_complete(gaussians, frames, bounds[own], self.starts[own], BEAMS, MAX_ACTIVE, True)

        return _from_paths(
            [path for part in thread_map(align_span, spans(offsets, CHUNK_FRAMES)) for path in part], offsets
        )

    def flat_start(self, active: np.ndarray, offsets: np.ndarray) -> Alignment:
        """Share each utterance's speech frames evenly among its states; the frames around them go to silence."""
        units, durations, counts = [], [], []
        for sentence, (first, end) in zip(self.sentences, bounds_of(offsets), strict=True):
            said = [unit for word in sentence for unit in self.spellings[word][0][0]]
            spoken = np.flatnonzero(active[first:end])
            usable = len(said) > 0 and len(spoken) >= STATES * len(said)
            counts.append(usable * (len(said) + 2))
            if usable:
                lead, tail = spoken[0], spoken[-1] + 1
                inside = spoken[np.arange(STATES * len(said)) * len(spoken) // (STATES * len(said))]
                cuts = np.r_[np.arange(STATES) * lead // STATES, inside, np.linspace(tail, end - first, STATES + 1)]
                units += [SILENCE, *said, SILENCE]
                durations += np.diff(cuts.astype(int)).tolist()
        rows = np.array(units, int), np.zeros(len(units), bool), np.array(durations, int).reshape(-1, STATES)
        return Alignment(*rows, offsets_of(counts), offsets, np.zeros(len(counts)))
