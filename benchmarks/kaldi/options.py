"""What the user chooses, and what each corpus's recipe fixes."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SYSTEMS = ("mono", "tri1", "tri2", "tri3")


class Settings(NamedTuple):
    sizes: dict[str, tuple[int, int]]  # leaves and Gaussians
    beam: float
    lattice_beam: float
    first_pass_beam: float  # of the fMLLR decode
    splice: int
    silence_boost: float  # used until tri1 is trained
    mono_utterances: int | None  # mono trains on this many of the shortest utterances


SETTINGS = {
    "an4": Settings(
        sizes=dict.fromkeys(SYSTEMS[1:], (1800, 9000)),
        beam=20,
        lattice_beam=10,
        first_pass_beam=16,
        splice=4,
        silence_boost=1.0,
        mono_utterances=None,
    ),
    "speechocean762": Settings(
        sizes={"tri1": (2000, 10000), "tri2": (2000, 15000), "tri3": (2000, 15000)},
        beam=13,
        lattice_beam=6,
        first_pass_beam=10,
        splice=3,
        silence_boost=1.25,
        mono_utterances=500,
    ),
}


@dataclass(frozen=True)
class Options:
    kaldi: Path
    corpus: str
    root: Path
    work: Path
    jobs: int = 1
    lm: Path | None = None
    lm_weight: int = 15
    beam: float | None = None
    max_active: int = 7000
    mllr_min_count: int = 1000
    test_speakers: int | None = None
