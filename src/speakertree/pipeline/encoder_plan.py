"""The jobs of a pretrained front end that need only recordings: the encoder's output, and the model's own words."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from speakertree.pipeline.cache import add_job, stage_key
from speakertree.pipeline.corpus_plan import FEATURE_SHARD_HOURS, CorpusPlan
from speakertree.pretrained.encoder import Tap

ENCODER_SHARD_HOURS, STOCK_SHARD_HOURS = 1.0, 0.25


class EncoderPlan:
    def __init__(self, plan: CorpusPlan, tap: Tap) -> None:
        self.plan, self.tap = plan, tap
        self._libraries = [version("torch"), version("transformers")]

    @cached_property
    def encoded(self) -> dict[str, Path]:
        shards, rate = self.plan.shards_by_role(ENCODER_SHARD_HOURS), self.plan.inputs.frontend["rate"]
        return self.plan.listen("encode", shards, ".npz", self._libraries, tap=self.tap, rate=rate)

    def stock(self, speakers: Sequence[str]) -> dict[str, Path]:
        shards, language = self.plan.shards(speakers, STOCK_SHARD_HOURS), self.plan.config.encoder.language
        return self.plan.listen("stock", shards, ".json", self._libraries, model=self.tap.model, language=language)

    def projection(self, trained: Path, speakers: Sequence[str]) -> Path:
        """From the alignment of a system that these speakers trained."""
        plan, config = self.plan, self.plan.config
        folder = add_job(
            "projection",
            min(plan.hours(speakers), 4),  # it takes a sample of more
            trained=trained,
            speakers=[(plan.speaker(speaker), self.encoded[speaker]) for speaker in speakers],
            features=config.encoder.features,
            seed=config.seed,
        )
        return folder / "projection.npz"

    def features(self, projection: Path) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for shard in self.plan.shards_by_role(FEATURE_SHARD_HOURS):
            parts = {speaker: (self.plan.features[speaker], self.encoded[speaker]) for speaker in shard}
            keys = {s: stage_key("reduce", projection, [file.name for file in parts[s]]) for s in shard}
            speakers = {keys[speaker]: parts[speaker] for speaker in shard}
            folder = add_job("reduce", self.plan.hours(shard), projection=projection, speakers=speakers)
            files |= {speaker: folder / f"{key}.npz" for speaker, key in keys.items()}
        return files
