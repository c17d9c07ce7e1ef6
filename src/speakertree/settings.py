"""The config section of each stage, with its defaults. config/README.md explains them."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from speakertree.section import Section

System = Literal["mono", "tri", "lda", "sat"]
SYSTEMS: tuple[System, ...] = ("mono", "tri", "lda", "sat")


class Vad(Section):
    order: int = Field(3, ge=0, le=50)
    threshold_db: NonNegativeFloat = 11.0
    peak_share: float = Field(0.4, ge=0, lt=1)
    hangover: int = Field(3, ge=0, le=100)


class SpeakerGmms(Section):
    gaussians: int = Field(2, ge=1, le=64)
    iterations: PositiveInt = 10


class Tree(Section):
    iterations: NonNegativeInt = 3
    exact_up_to: NonNegativeInt = 300
    shortlist: PositiveInt = 8
    max_gaussians: PositiveInt = 64
    beam: PositiveInt = 4


class AcousticModel(Section):
    units: Literal["auto", "phones", "letters", "words"] = "auto"
    system: System | Literal["best"] = "best"
    states: PositiveInt | None = None
    gaussians: PositiveInt | None = None


class Decoding(Section):
    beam: float = Field(12.0, gt=0, le=1000)
    max_active: PositiveInt = 3000
    lm_weight: PositiveFloat | None = None
    word_cost: float | None = None
