"""The jobs that need only recordings: features, speaker GMMs and trees."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from speakertree.corpus.manifest import Utterance
from speakertree.pipeline.cache import CACHE, add_job, key_of, stage_key
from speakertree.pipeline.config import Config
from speakertree.pipeline.inputs import Inputs
from speakertree.seeding import seed_for

FEATURE_SHARD_HOURS = 2.0


class CorpusPlan:
    def __init__(self, config: Config) -> None:
        self.config, self.inputs = config, Inputs(config, CACHE / "audio")
        self.corpus = self.inputs.corpus
        self.utterances: dict[str, list[Utterance]] = defaultdict(list)
        for utterance in self.corpus.utterances:
            self.utterances[utterance.speaker].append(utterance)

    def hours(self, speakers: Iterable[str]) -> float:
        return sum(u.seconds for speaker in speakers for u in self.utterances[speaker]) / 3600

    def shards(self, speakers: Sequence[str], hours_each: float) -> list[list[str]]:
        """A speaker's shard follows from their own ID, so a newcomer moves nobody."""
        count = self.config.shards or 2 ** max(1, math.ceil(math.log2(max(self.hours(speakers) / hours_each, 1))))
        shards: dict[int, list[str]] = defaultdict(list)
        for speaker in speakers:
            shards[seed_for(speaker) % count].append(speaker)
        return list(shards.values())

    def shards_by_role(self, hours_each: float) -> list[list[str]]:
        by_role: dict[str, list[str]] = defaultdict(list)
        for speaker, role in self.corpus.main_roles().items():
            by_role[role].append(speaker)
        return [shard for speakers in by_role.values() for shard in self.shards(speakers, hours_each)]

    def listen(
        self, stage: str, shards: list[list[str]], suffix: str, libraries: Sequence[str] = (), **settings: Any
    ) -> dict[str, Path]:
        """Jobs that read audio, and each speaker's file. Its key covers their audio and nothing of their text."""
        files: dict[str, Path] = {}
        for shard in shards:
            own = {speaker: self.utterances[speaker] for speaker in shard}
            heard = {s: [(u.id, u.digest, u.start, u.end) for u in own[s]] for s in shard}
            names = {s: stage_key(stage, libraries, settings, heard[s]) + suffix for s in shard}
            clips = {names[s]: [(u.id, u.audio, u.start, u.end) for u in own[s]] for s in shard}
            digests = {u.audio: u.digest for speaker in shard for u in own[speaker]}
            folder = add_job(stage, self.hours(shard), key_of(names), speakers=clips, digests=digests, **settings)
            files |= {speaker: folder / name for speaker, name in names.items()}
        return files

    @cached_property
    def features(self) -> dict[str, Path]:
        return self.listen("features", self.shards_by_role(FEATURE_SHARD_HOURS), ".npz", frontend=self.inputs.frontend)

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
