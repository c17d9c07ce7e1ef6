"""Which jobs a config asks for. This runs at every start of the workflow, so it imports nothing heavy."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from speakertree.corpus.manifest import Cast, Utterance
from speakertree.corpus.selection import select_speakers
from speakertree.pipeline.cache import CACHE, add_job, key_of, stage_key
from speakertree.pipeline.config import Config
from speakertree.pipeline.inputs import Inputs, is_short_list
from speakertree.pipeline.sources import SourceFile, workflow_root
from speakertree.seeding import seed_for
from speakertree.settings import SYSTEMS, System
from speakertree.study.folds import FOLDS, Trial, all_splits, first_half

FEATURE_SHARD_HOURS, DECODE_SHARD_HOURS = 2.0, 0.25
HELD_OUT_SHARE, HELD_OUT_MINUTES, HELD_OUT_SPEAKER_MINUTES = 0.25, 12, 2
TWIN_HOURS = 6  # of training speech for the systems that tuning uses
WHOLE_WORDS, WORD_EXAMPLES = 100, 10  # the most words that get whole-word models, and the examples that each needs


class Plan:
    """The jobs that belong to the whole corpus."""

    def __init__(self, config: Config) -> None:
        self.config, self.inputs = config, Inputs(config, CACHE / "audio")
        self.corpus = self.inputs.corpus
        self.utterances: dict[str, list[Utterance]] = defaultdict(list)
        for utterance in self.corpus.utterances:
            self.utterances[utterance.speaker].append(utterance)
        self.casts = [CastPlan(self, cast) for cast in self.corpus.casts]
        # Where speakers take turns as targets, the model to take home is trained on all of them.
        train = {speaker for cast in self.corpus.casts for speaker in cast.train}
        reference = {speaker for cast in self.corpus.casts for speaker in cast.reference}
        everyone = Cast(tuple(sorted(train)), tuple(sorted(reference)), ())
        self.main = self.casts[0] if len(self.casts) == 1 else CastPlan(self, everyone)

    def hours(self, speakers: Iterable[str]) -> float:
        return sum(u.seconds for speaker in speakers for u in self.utterances[speaker]) / 3600

    def shards(self, speakers: Sequence[str], hours_each: float) -> list[list[str]]:
        """A speaker's shard follows from their own ID, so a newcomer moves nobody."""
        count = self.config.shards or 2 ** max(1, math.ceil(math.log2(max(self.hours(speakers) / hours_each, 1))))
        shards: dict[int, list[str]] = defaultdict(list)
        for speaker in speakers:
            shards[seed_for(speaker) % count].append(speaker)
        return list(shards.values())

    @cached_property
    def features(self) -> dict[str, Path]:
        """Each speaker's file. Its key covers their audio and nothing of their text."""
        frontend = self.inputs.frontend
        files: dict[str, Path] = {}
        by_role: dict[str, list[str]] = defaultdict(list)
        for speaker, role in self.corpus.main_roles().items():
            by_role[role].append(speaker)
        for shard in (shard for speakers in by_role.values() for shard in self.shards(speakers, FEATURE_SHARD_HOURS)):
            own = {speaker: self.utterances[speaker] for speaker in shard}
            keys = {
                s: stage_key("features", frontend, [(u.id, u.digest, u.start, u.end) for u in own[s]]) for s in shard
            }
            clips = {keys[s]: [(u.id, u.audio, u.start, u.end) for u in own[s]] for s in shard}
            digests = {u.audio: u.digest for speaker in shard for u in own[speaker]}
            folder = add_job(
                "features", self.hours(shard), key_of(keys), frontend=frontend, speakers=clips, digests=digests
            )
            files |= {speaker: folder / f"{key}.npz" for speaker, key in keys.items()}
        return files

    def texts(self, speaker: str) -> dict[str, str]:
        return {utterance.id: utterance.text for utterance in self.utterances[speaker] if utterance.text}

    def speaker(self, speaker: str) -> dict[str, Any]:
        return {"features": self.features[speaker], "texts": self.texts(speaker)}

    def leaves(self, speakers: Sequence[str], folds: Sequence[int]) -> Path:
        features, config = {speaker: self.features[speaker] for speaker in speakers}, self.config
        hours = self.hours(speakers) * len(folds)
        return add_job(
            "speaker_gmms", hours, speakers=features, folds=folds, settings=config.speaker_gmms, seed=config.seed
        )

    def tree(self, speakers: Sequence[str], folds: Sequence[int], fold: int) -> Path:
        leaves = self.leaves(speakers, folds) / f"fold{fold}.npz"
        return add_job("tree", self.hours(speakers), leaves=leaves, settings=self.config.tree) / "tree.npz"

    @cached_property
    def population(self) -> list[str]:
        """The speakers to identify: those chosen, or else the references, if they have an utterance for each fold."""
        chosen = self.config.identification.speakers
        speakers = (
            select_speakers(chosen, self.corpus.speakers, "identification.speakers")
            if chosen
            else self.main.cast.reference
        )
        usable = [speaker for speaker in speakers if len(self.utterances[speaker]) >= len(FOLDS)]
        return usable if len(usable) > 1 else []

    @cached_property
    def identification(self) -> Path | None:
        if not self.population:
            return None
        trees = {fold: self.tree(self.population, FOLDS, fold) for fold in FOLDS}
        speakers = {speaker: self.features[speaker] for speaker in self.population}
        beam = self.config.identification.beam
        return add_job("identify", self.hours(speakers), trees=trees, speakers=speakers, beam=beam) / "rows.json"


class CastPlan:
    """The jobs that depend on who trains, who is a reference and who is a target."""

    def __init__(self, plan: Plan, cast: Cast) -> None:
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

    def _trained(self, system: System, speakers: list[str]) -> Path:
        level, sizes = SYSTEMS.index(system), self.config.acoustic_model
        return add_job(
            "train",
            self.plan.hours(speakers),
            system=system,
            speakers=[self.plan.speaker(speaker) for speaker in speakers],
            pronouncer=self.pronouncer,
            previous=self._trained(SYSTEMS[level - 1], speakers) if level else None,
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
                system=system,
                trained=self._trained(system, self.train),
                twin=self._trained(system, self._twin_speakers),
                held_out=[{"features": self.plan.features[s], "texts": texts} for s, texts in self.held_out.items()],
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
        speakers = {speaker: self.plan.speaker(speaker) for speaker in self.cast.reference}
        hours = self.plan.hours(speakers)
        return add_job("references", hours, tuned=self.candidates, tree=self.tree, speakers=speakers) / "references.npz"

    @cached_property
    def classes(self) -> Path:
        name = self.config.mllr.phone_classes
        given = SourceFile.at(name, "mllr.phone_classes") if name else None
        files = [] if name else sorted((workflow_root() / "config" / "phone_classes").glob("*.tsv"))
        shipped = [SourceFile.at(file, "phone classes") for file in files]
        return add_job("classes", 0, pronouncer=self.pronouncer, given=given, shipped=shipped) / "classes.json"

    def _scatter(self, stage: str, work: Callable[[str], Any], targets: list[str], **shared: Any) -> dict[str, Path]:
        """Jobs over shards of targets, and the file of each. A speaker's key ignores the shard they fall in."""
        files: dict[str, Path] = {}
        for shard in self.plan.shards(targets, DECODE_SHARD_HOURS):
            tasks = {speaker: work(speaker) for speaker in shard}
            keys = {s: stage_key(stage, shared, _without_folders(tasks[s])) for s in shard}
            folder = add_job(stage, self.plan.hours(shard), speakers={keys[s]: tasks[s] for s in shard}, **shared)
            files |= {speaker: folder / f"{key}.json" for speaker, key in keys.items()}
        return files

    def _trials(self, study: str, speaker: str) -> list[tuple[str, Trial]]:
        own, mllr, texts = self.plan.utterances[speaker], self.config.mllr, self.plan.texts(speaker)
        groups, lengths = {u.id: u.group for u in own}, {u.id: u.seconds for u in own}
        if study == "selection":
            trials = all_splits(groups, self.config.selection.splits_per_size)
        else:
            trials = first_half(groups, lengths, mllr.adaptation_seconds, mllr.test_seconds)
        trials = [trial for trial in trials if not texts.keys().isdisjoint(trial.test)]
        if study != "curve":
            return [("", trial) for trial in trials]
        amounts = sorted(set(self.config.curve.seconds))
        return [(f"{s:g}", t._replace(seconds=s)) for t in trials for s in amounts if s < self._curve_limit] + [
            ("all", t) for t in trials
        ]

    @cached_property
    def _curve_limit(self) -> float:
        """The seconds that the median target has to adapt on. Points beyond would only repeat `all`."""
        amounts = []
        for speaker in (speaker for cast in self.plan.casts for speaker in cast.targets):
            lengths = {u.id: u.seconds for u in self.plan.utterances[speaker]}
            amounts += [t.seconds or sum(lengths[name] for name in t.adapt) for _, t in self._trials("mllr", speaker)]
        return sorted(amounts)[len(amounts) // 2]

    def hypotheses(self, study: str) -> list[tuple[str, Path]]:
        """Each scored target with a file of its results; none where the study can't run."""
        if study == "baseline":
            features = self.plan.features.__getitem__
            return [
                item
                for tuned in self.systems
                for item in self._scatter("decode", features, self.targets, tuned=tuned).items()
            ]
        trials = {speaker: own for speaker in self.targets if (own := self._trials(study, speaker))}
        if not trials or (study == "selection" and not self.references):
            return []
        from speakertree.adapt.methods import check_method, uses_references  # it brings numba

        systems = getattr(self.config, study).systems
        references = self.references if any(map(uses_references, systems)) else None
        for system in systems:
            check_method(system, references is not None)
        files = self._scatter(
            "adapt",
            lambda speaker: (self.plan.speaker(speaker), trials[speaker]),
            list(trials),
            tuned=self.candidates,
            references=references,
            classes=self.classes if any(system.startswith("phonetic-") for system in systems) else None,
            systems=systems,
            settings=self.config.adaptation,
            normalise_on_all=study == "mllr" and self.config.mllr.normalise_on_all,
        )
        return list(files.items())


def _without_folders(task: Any) -> Any:
    """The task with each features file reduced to its name, which is its key."""
    if isinstance(task, Path):
        return task.name
    if isinstance(task, dict):
        return {name: _without_folders(value) for name, value in task.items()}
    return [_without_folders(part) for part in task] if isinstance(task, tuple) else task
