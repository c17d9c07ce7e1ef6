"""The config sections that say where a corpus is, how to read it and who plays which role."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from speakertree.section import Section


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


Names = Annotated[list[str], BeforeValidator(_listed)]


class Source(Section):
    """One corpus of several. Its settings beat those of the `reading` section and of its own files."""

    path: str
    role: Literal["train", "reference", "target"] | None = None
    pattern: str | None = None
    tiers: Names | None = None


class Reading(Section):
    pattern: str | None = None  # such as {text}/{speaker}_NO_{session}.wav
    tiers: Names | None = None  # the TextGrid tiers that hold the speaker's turns
    max_lost_share: float = Field(default=0.2, ge=0, le=1)  # of a corpus's utterances; one alone never stops a run


class SpeakerFilter(Section):
    """The speakers who meet every condition given, in sorted order."""

    part: str | None = None
    min_age: int | None = None  # whole years, inclusive
    max_age: int | None = None
    where: dict[str, Names] = Field(default_factory=dict)  # any other attribute, and the values that it may have
    every: int = Field(default=1, ge=1)  # the first, and every nth after it
    first: int | None = Field(default=None, ge=1)  # at most this many


def _selector_kind(value: Any) -> str:
    return "filter" if isinstance(value, dict | SpeakerFilter) else "ids"


Selector = Annotated[
    Annotated[Names, Tag("ids")] | Annotated[SpeakerFilter, Tag("filter")], Discriminator(_selector_kind)
]


class Roles(Section):
    train: Selector | None = None
    reference: Selector | None = None
    target: Selector | None = None
    target_share: float = Field(default=0.2, gt=0, lt=1)  # of the speakers, where nothing names the targets
    rotate_below: int = Field(default=12, ge=0)  # with fewer speakers than this, they take turns as targets instead
    rotations: int = Field(default=4, ge=2)


class Download(Section):
    url: str = Field(pattern=r"^https?://")
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-fA-F]{64}$")
    md5: str | None = Field(default=None, pattern=r"^[0-9a-fA-F]{32}$")
    folder: str = ""  # the folder inside the archive that is the corpus
