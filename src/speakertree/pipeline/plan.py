"""Which jobs a config asks for. This runs at every start of the workflow, so it imports nothing heavy."""

from functools import cached_property
from pathlib import Path

from speakertree.corpus.manifest import Cast
from speakertree.corpus.selection import select_speakers
from speakertree.pipeline.cache import add_job
from speakertree.pipeline.cast_plan import CastPlan
from speakertree.pipeline.config import Config
from speakertree.pipeline.corpus_plan import CorpusPlan
from speakertree.pipeline.encoder_plan import EncoderPlan
from speakertree.study.folds import FOLDS

IDENTIFICATION_SHARD_HOURS = 4.0


class Plan(CorpusPlan):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.encoder = EncoderPlan(self, self.inputs.tap) if self.inputs.tap else None
        self.casts = [CastPlan(self, cast, self.encoder) for cast in self.corpus.casts]
        # Where speakers take turns as targets, the model to take home is trained on all of them.
        train = {speaker for cast in self.corpus.casts for speaker in cast.train}
        reference = {speaker for cast in self.corpus.casts for speaker in cast.reference}
        everyone = Cast(tuple(sorted(train)), tuple(sorted(reference)), ())
        self.main = self.casts[0] if len(self.casts) == 1 else CastPlan(self, everyone, self.encoder)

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
    def identification(self) -> list[Path]:
        if not self.population:
            return []
        trees, beam = {fold: self.tree(self.population, FOLDS, fold) for fold in FOLDS}, self.config.identification.beam
        return [
            add_job("identify", self.hours(own), trees=trees, speakers={s: self.features[s] for s in own}, beam=beam)
            / "rows.json"
            for own in self.shards(self.population, IDENTIFICATION_SHARD_HOURS)
        ]
