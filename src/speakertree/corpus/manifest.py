"""The one description of a corpus that every layout is read into."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Utterance:
    id: str
    speaker: str
    audio: str  # absolute path
    start: float  # seconds into the file
    end: float | None  # None: to the end of the file
    seconds: float
    rate: int  # the file's own sample rate
    digest: str  # of the whole file's content
    text: str | None  # normalised and never empty; None: untranscribed
    session: str  # empty where the corpus names none
    group: int  # 0 to 3: the part of its speaker's speech that it falls in
    origin: str  # "file, line N", for messages


@dataclass(frozen=True)
class Excluded:
    utterance: str
    audio: str
    reason: str


@dataclass(frozen=True)
class Cast:
    """Who trains the base model, who is a leaf of the tree, and who is adapted to and scored."""

    train: tuple[str, ...]
    reference: tuple[str, ...]
    target: tuple[str, ...]


@dataclass(frozen=True)
class Corpus:
    utterances: list[Utterance]  # by speaker, then ID
    speakers: dict[str, dict[str, str]]  # each speaker's attributes, such as age, gender and part
    casts: list[Cast]  # several where speakers rotate through the target role
    excluded: list[Excluded]
    lexicon: Path | None = None  # those that came with the corpus
    lm: Path | None = None
    notes: list[str] = field(default_factory=list)  # what was passed over while reading, for the user's eyes

    def main_roles(self) -> dict[str, str]:
        """Each speaker's role as a corpus table would give it: empty for those who rotate."""
        roles = dict.fromkeys(self.speakers, "none")
        roles |= dict.fromkeys(self.casts[0].reference, "reference") | dict.fromkeys(self.casts[0].train, "train")
        for cast in self.casts:
            roles |= dict.fromkeys(cast.target, "target" if len(self.casts) == 1 else "")
        return roles
