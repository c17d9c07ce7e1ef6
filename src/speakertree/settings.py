"""The config section of each stage, with its defaults. config/README.md explains them."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from speakertree.corpus.settings import Selector
from speakertree.section import Section

System = Literal["mono", "tri", "lda", "sat"]
SYSTEMS: tuple[System, ...] = ("mono", "tri", "lda", "sat")


class Vad(Section):
    order: int = Field(default=3, ge=0, le=50)
    threshold_db: NonNegativeFloat = 11.0
    peak_share: float = Field(default=0.4, ge=0, lt=1)
    hangover: int = Field(default=3, ge=0, le=100)


class Features(Section):
    rate: Literal[8000, 16000] | None = None


class Encoder(Section):
    layers: list[PositiveInt] | None = Field(default=None, min_length=1)
    features: int = Field(default=40, ge=4, le=64)
    with_mfcc: bool = True
    stock: bool = True
    language: str | None = None


class SpeakerGmms(Section):
    gaussians: int = Field(default=2, ge=1, le=64)
    iterations: PositiveInt = 10


class Tree(Section):
    iterations: NonNegativeInt = 3
    exact_up_to: NonNegativeInt = 300
    shortlist: PositiveInt = 10
    measuring_gaussians: PositiveInt = 48
    max_gaussians: PositiveInt = 512


class Identification(Section):
    speakers: Selector | None = None
    beam: PositiveInt = 4


class AcousticModel(Section):
    units: Literal["auto", "phones", "letters", "words"] = "auto"
    system: System | Literal["best"] = "best"
    states: PositiveInt | None = None
    gaussians: PositiveInt | None = None


class LanguageModel(Section):
    kind: Literal["auto", "ngram", "list"] = "auto"
    order: int = Field(default=3, ge=1, le=6)
    interpolate: bool = False


class Decoding(Section):
    beam: float = Field(default=12.0, gt=0, le=1000)
    max_active: PositiveInt = 2000
    lm_weight: PositiveFloat | None = None
    word_cost: float | None = None


class Adaptation(Section):
    tau: PositiveFloat = 10.0
    map_variances: bool = False
    map_weights: bool = False
    min_frames: PositiveFloat = 1000.0
    prior_frames: PositiveFloat = 300.0
    depth: NonNegativeInt = 2


class Selection(Section):
    systems: list[str] = Field(
        default=["base", "root", "node", "uniform", "tree", "root+map", "node+map", "uniform+adapt", "tree+adapt"],
        min_length=1,
    )
    splits_per_size: PositiveInt | None = None


class Mllr(Section):
    systems: list[str] = Field(
        default=[
            *("none", "global", "auto-2", "auto-4", "auto-8", "auto-12", "auto-16", "auto-32"),
            *("phonetic-1", "phonetic-2", "phonetic-3", "map", "fmllr", "mllr+map", "unsupervised", "recommended"),
        ],
        min_length=1,
    )
    phone_classes: str | None = None
    adaptation_seconds: PositiveFloat | None = None
    test_seconds: PositiveFloat | None = None
    normalise_on_all: bool = False


class Curve(Section):
    systems: list[str] = Field(default=["none", "global", "auto-8", "map", "fmllr", "recommended"], min_length=1)
    seconds: list[PositiveFloat] = Field(default=[5, 10, 20, 40, 80, 160])
