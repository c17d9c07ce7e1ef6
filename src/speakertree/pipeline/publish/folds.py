"""The cross-validation sets: identification's three folds and selection's splits."""

from pathlib import Path

import pandas as pd

from speakertree.corpus.tables import write_table
from speakertree.study.folds import all_splits, held_out_in


def run(
    out: Path, population: dict[str, list[str]], targets: dict[str, dict[str, int]], splits_per_size: int | None
) -> None:
    folds = [(speaker, name, held_out_in(n)) for speaker, names in population.items() for n, name in enumerate(names)]
    splits = [
        (speaker, trial.split, name, use)
        for speaker, groups in targets.items()
        for trial in all_splits(groups, splits_per_size)
        for use, names in (("adapt", trial.adapt), ("test", trial.test))
        for name in names
    ]
    write_table(
        pd.DataFrame(folds, columns=["speaker", "utterance", "held_out_in_fold"]), out / "folds" / "identification.tsv"
    )
    write_table(pd.DataFrame(splits, columns=["speaker", "split", "utterance", "use"]), out / "folds" / "selection.tsv")
