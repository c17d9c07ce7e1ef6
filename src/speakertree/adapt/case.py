"""What an adaptation method is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from speakertree.adapt.enrolment import Enrolment
from speakertree.adapt.evidence import Evidence
from speakertree.adapt.mllr import mllr
from speakertree.adapt.references import References
from speakertree.adapt.regression import Classes, automatic_classes, phonetic_classes
from speakertree.decode.recogniser import Recogniser, Voice
from speakertree.gmm.mixtures import Mixtures
from speakertree.settings import Adaptation
from speakertree.tree.search import Probe


@dataclass(frozen=True)
class Adapted:
    voice: Voice
    node: int | None = None  # of the speaker tree
    path: Sequence[int] = ()
    transforms: Mapping[str, int] = field(default_factory=dict)  # how many MLLR transforms of each form
    summary: str = ""


@dataclass(frozen=True)
class Adapter:
    """All that is the same for every speaker."""

    recogniser: Recogniser
    settings: Adaptation = field(default_factory=Adaptation)
    references: References | None = None
    class_sets: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    _classes: dict[str, Classes] = field(default_factory=dict)

    @property
    def mixtures(self) -> Mixtures:
        model = self.recogniser.model
        return model.canonical or model.mixtures

    def classes(self, name: str) -> Classes:
        """`auto-N`, or one of the phonetic sets."""
        if name not in self._classes:
            if name in self.class_sets:
                units = self.recogniser.model.tying.mixture_units[self.mixtures.owners]
                self._classes[name] = phonetic_classes(units, self.recogniser.pronouncer.units, self.class_sets[name])
            else:
                self._classes[name] = automatic_classes(self.mixtures, int(name.removeprefix("auto-")))
        return self._classes[name]


@dataclass(frozen=True)
class Case:
    """One speaker's adaptation speech. Whatever several methods need is worked out once."""

    adapter: Adapter
    enrolment: Enrolment

    @cached_property
    def stats(self) -> np.ndarray:
        """Of the transcribed speech, under the unadapted system."""
        return self.enrolment.transcribed.stats(self.enrolment.unadapted)

    @cached_property
    def globally(self) -> Adapted:
        """The first step of the MLLR paper: one transform for all Gaussians."""
        voice = self.enrolment.unadapted
        mixtures, used = mllr(
            voice.mixtures, self.stats, Classes.single(voice.mixtures), self.adapter.settings.min_frames
        )
        return Adapted(voice.with_mixtures(mixtures), transforms=used)

    @cached_property
    def global_stats(self) -> np.ndarray:
        """Of the transcribed speech, with the globally adapted model's posteriors. Every class set uses them."""
        return self.enrolment.transcribed.stats(self.globally.voice)

    @property
    def references(self) -> References:
        if self.adapter.references is None:
            raise ValueError("this method needs reference speakers")
        return self.adapter.references

    @cached_property
    def population_voice(self) -> Voice:
        """The system refitted to all references alike, if there are any."""
        voice, references = self.enrolment.unadapted, self.adapter.references
        return voice.with_mixtures(references.fitted.mixtures) if references else voice

    @cached_property
    def guesses(self) -> Evidence:
        return self.enrolment.guessed(self.population_voice)

    @cached_property
    def words(self) -> Evidence:
        return self.enrolment.completed(self.population_voice)

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.references.tree, self.enrolment.speech.tree_frames())
