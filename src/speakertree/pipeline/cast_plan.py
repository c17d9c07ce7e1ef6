"""The jobs that depend on who trains and who is a reference: lexicon, language model, training and tuning."""

import math
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from speakertree.corpus.manifest import Cast
from speakertree.pipeline.cache import add_job
from speakertree.pipeline.corpus_plan import CorpusPlan
from speakertree.pipeline.encoder_plan import EncoderPlan
from speakertree.pipeline.inputs import is_short_list
from speakertree.pipeline.sources import SourceFile, workflow_root
from speakertree.seeding import seed_for
from speakertree.settings import SYSTEMS, System

HELD_OUT_SHARE, HELD_OUT_MINUTES, HELD_OUT_SPEAKER_MINUTES = 0.25, 12, 2
TWIN_HOURS = 6  # of training speech for the systems that tuning uses
WHOLE_WORDS, WORD_EXAMPLES = 100, 10  # the most words that get whole-word models, and the examples that each needs


class CastPlan:
    def __init__(self, plan: CorpusPlan, cast: Cast, encoder: EncoderPlan | None) -> None:
        self.encoder = encoder
        self.plan, self.cast, self.config, self.inputs = plan, cast, plan.config, plan.inputs
        self.train = [speaker for speaker in cast.train if plan.texts(speaker)]
        self.targets = [speaker for speaker in cast.target if plan.texts(speaker)]
        self.known = [speaker for speaker in sorted({*cast.train, *cast.reference}) if plan.texts(speaker)]
        self._tuned: dict[str, Path] = {}

    def _sentences(self, speakers: Iterable[str]) -> list[str]:
        return [text for speaker in speakers for text in self.plan.texts(speaker).values()]

    def _shuffled(self, speakers: Iterable[str]) -> list[str]:
        return sorted(speakers, key=lambda speaker: seed_for(self.config.seed, "held out", speaker))

    @cached_property
    def held_out(self) -> dict[str, dict[str, str]]:
        """The transcripts that tuning scores. References who don't train are best: they resemble the targets."""
        outsiders = [speaker for speaker in self.known if speaker not in self.cast.train]
        insiders = self._shuffled(self.train)[: min(math.ceil(HELD_OUT_SHARE * len(self.train)), len(self.train) - 1)]
        chosen: dict[str, dict[str, str]] = {}
        total = 0.0
        for speaker in self._shuffled(outsiders) if len(outsiders) > len(insiders) / 2 else insiders:
            limit = total + 60 * max(HELD_OUT_SPEAKER_MINUTES, HELD_OUT_MINUTES / max(len(insiders), len(outsiders)))
            for utterance in self.plan.utterances[speaker]:
                if utterance.text and total < limit:
                    chosen.setdefault(speaker, {})[utterance.id] = utterance.text
                    total += utterance.seconds
            if total >= 60 * HELD_OUT_MINUTES:
                break
        return dict(sorted(chosen.items()))

    @cached_property
    def _twin_speakers(self) -> list[str]:
        if not set(self.held_out) & set(self.train):
            return self.train
        rest = self._shuffled(speaker for speaker in self.train if speaker not in self.held_out)
        return sorted(rest[: math.ceil(len(rest) * TWIN_HOURS / self.plan.hours(rest))])

    @cached_property
    def is_list(self) -> bool:
        kind = self.config.language_model.kind
        return is_short_list(self._sentences(self.known)) if kind == "auto" else kind == "list"

    @cached_property
    def _base(self) -> Path | None:
        inputs = self.inputs
        return add_job("reuse", 1, files=inputs.base, lexicon=inputs.lexicon, lm=inputs.lm) if inputs.base else None

    @cached_property
    def pronouncer(self) -> Path:
        if self._base:
            return self._base / "pronouncer.npz"
        kind, spoken = self.config.acoustic_model.units, " ".join(self._sentences(self.train)).split()
        if kind == "auto":
            few = self.is_list and len(set(spoken)) <= min(WHOLE_WORDS, len(spoken) / WORD_EXAMPLES)
            kind = "phones" if self.inputs.lexicon else "words" if few and not self.inputs.lm else "letters"
        lexicon, words = (self.inputs.lexicon, []) if kind == "phones" else (None, sorted(set(spoken)))
        return add_job("lexicon", 0, kind=kind, lexicon=lexicon, words=words) / "pronouncer.npz"

    @cached_property
    def language(self) -> Path:
        if self._base:
            return self._base
        lm = self.inputs.lm
        folder = add_job(
            "language",
            lm.megabytes / 25 if lm else 0,  # 25 MB of LM need about as much memory and time as an hour of audio
            pronouncer=self.pronouncer,
            lm=lm,
            sentences=self._sentences(speaker for speaker in self.known if speaker not in self.held_out),
            held_out=self._sentences(self.held_out),
            is_list=self.is_list,
            settings=self.config.language_model,
        )
        if not folder.exists():
            self.inputs.check_vocabulary()
        return folder

    @cached_property
    def projection(self) -> Path | None:
        """Learned without the held-out speakers, whose features would otherwise be better than any target's."""
        if not self.encoder:
            return None
        if self._base:
            return self._base / "projection.npz"
        return self.encoder.projection(self._trained("tri", self._twin_speakers, on_mfcc=True), self._twin_speakers)

    @cached_property
    def features(self) -> dict[str, Path]:
        """What the recognisers hear of each speaker."""
        return self.encoder.features(self.projection) if self.encoder and self.projection else self.plan.features

    def speaker(self, speaker: str) -> dict[str, Any]:
        return self.plan.speaker(speaker) | {"features": self.features[speaker]}

    def _trained(self, system: System, speakers: list[str], on_mfcc: bool = False) -> Path:
        level, sizes, on_mfcc = SYSTEMS.index(system), self.config.acoustic_model, on_mfcc or not self.encoder
        hours = self.plan.hours(speakers)
        previous = None
        if level:
            previous = self._trained(SYSTEMS[level - 1], speakers, on_mfcc)
        elif not on_mfcc:  # an encoder's rows each know the whole sentence, so a flat start would find no boundaries
            previous = self._trained("tri", speakers, on_mfcc=True)
        return add_job(
            "train",
            hours,
            abreast=2 if self._twin_speakers != self.train and hours < 2 * TWIN_HOURS else 1,
            system=system,
            speakers=list(map(self.plan.speaker if on_mfcc else self.speaker, speakers)),
            with_mfcc=on_mfcc or self.config.encoder.with_mfcc,
            pronouncer=self.pronouncer,
            previous=previous,
            states=sizes.states if level else None,
            gaussians=sizes.gaussians if level else None,
            max_lost_share=self.config.reading.max_lost_share,
            seed=self.config.seed,
        )

    def tuned(self, system: System) -> Path:
        if self._base:
            return self._base
        if system not in self._tuned:
            self._tuned[system] = add_job(
                "tune",
                self.plan.hours(self.held_out),
                abreast=2 if "baseline" in self.config.studies or self.config.acoustic_model.system == "best" else 1,
                system=system,
                trained=self._trained(system, self.train),
                twin=self._trained(system, self._twin_speakers),
                held_out=[{"features": self.features[s], "texts": texts} for s, texts in self.held_out.items()],
                pronouncer=self.pronouncer,
                language=self.language,
                settings=self.config.decoding,
            )
        return self._tuned[system]

    @property
    def systems(self) -> list[Path]:
        return list(dict.fromkeys(map(self.tuned, SYSTEMS)))

    @property
    def candidates(self) -> list[Path]:
        """The systems of which the studies adapt the best."""
        system = self.config.acoustic_model.system
        return [self.tuned(system)] if system != "best" else self.systems if self.held_out else [self.tuned("tri")]

    @cached_property
    def tree(self) -> Path | None:
        if self._base and not self.cast.reference:
            return self._base / "tree.npz" if "tree.npz" in self.inputs.base else None
        return self.plan.tree(self.cast.reference, [0], 0) if self.cast.reference else None

    @cached_property
    def references(self) -> Path | None:
        if self._base and not self.cast.reference:
            return self._base / "references.npz" if "references.npz" in self.inputs.base else None
        if not any(map(self.plan.texts, self.cast.reference)):
            return None
        speakers = {speaker: self.speaker(speaker) for speaker in self.cast.reference}
        hours = self.plan.hours(speakers)
        return add_job("references", hours, tuned=self.candidates, tree=self.tree, speakers=speakers) / "references.npz"

    @cached_property
    def classes(self) -> Path:
        name = self.config.mllr.phone_classes
        given = SourceFile.at(name, "mllr.phone_classes") if name else None
        files = [] if name else sorted((workflow_root() / "config" / "phone_classes").glob("*.tsv"))
        shipped = [SourceFile.at(file, "phone classes") for file in files]
        return add_job("classes", 0, pronouncer=self.pronouncer, given=given, shipped=shipped) / "classes.json"
