"""A finished run's files, as the page reads them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from speakertree.corpus.tables import read_text_table
from speakertree.report.counting import count_errors

Row = dict[Any, Any]

_MANIFEST_COLUMNS = ["utterance", "speaker", "audio", "start", "end", "text", "session", "role"]
_NUMERIC = {
    *["wer", "werr", "werr_low", "werr_high", "cer", "words", "errors", "substitutions", "deletions", "insertions"],
    *["mean_speaker_wer", "mean_speaker_werr", "mean_speaker_werr_low", "mean_speaker_werr_high", "speakers", "harmed"],
    *["accuracy", "gaussians_evaluated", "full", "block", "bias"],
}


@dataclass(frozen=True)
class Run:
    folder: Path
    facts: dict[str, Any]
    _scores: dict[str, pd.DataFrame] = field(default_factory=dict)

    def ran(self, study: str) -> bool:
        """Asks the facts, because the folder of a study that was not run may hold an earlier run's tables."""
        return study in self.facts["studies"]

    def text(self, stem: str) -> pd.DataFrame:
        return read_text_table(self.folder / f"{stem}.tsv")

    def scores(self, stem: str) -> pd.DataFrame:
        """A table with its rates and counts as numbers."""
        if stem not in self._scores:
            table = self.text(stem)
            numbers = {name: pd.to_numeric(table[name]).astype(float) for name in table.columns if name in _NUMERIC}
            self._scores[stem] = table.assign(**numbers)
        return self._scores[stem]

    def pooled(self, study: str, stem: str = "summary") -> list[Row]:
        """The rows that pool all of a study's splits; none if it was not run."""
        if not self.ran(study):
            return []
        table = self.scores(f"{study}/{stem}")
        return table[table["adaptation_sessions"] == "all"].to_dict("records")

    @cached_property
    def counted_hypotheses(self) -> pd.DataFrame:
        return count_errors(self.text("tables/hypotheses"))

    @cached_property
    def manifest(self) -> pd.DataFrame:
        return self.text("corpus/manifest")

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """Age, gender and the like, indexed by speaker."""
        names = [name for name in self.manifest.columns if name not in _MANIFEST_COLUMNS]
        return self.manifest.drop_duplicates("speaker").set_index("speaker")[names]

    @cached_property
    def tree_nodes(self) -> list[Row]:
        """In the order of their numbers: children before parents, and the root last."""
        return json.loads((self.folder / "tree.json").read_text(encoding="utf-8"))["nodes"]
