"""The reference speakers' GMMs."""

from pathlib import Path

import pandas as pd

from speakertree import store
from speakertree.corpus.tables import write_table
from speakertree.errors import UserError
from speakertree.tree.agglomerate import Leaves


def run(out: Path, leaves: Path | None) -> None:
    if leaves is None:
        raise UserError("The corpus has no reference speakers. Give some the role train or reference.")
    own = store.load(Leaves, leaves)
    columns = {"speaker": [own.speakers[leaf] for leaf in own.gmms.owners], "weight": own.gmms.weights}
    for name, values in (("mean", own.gmms.means), ("variance", own.gmms.variances)):
        columns |= {f"{name}_c{d + 1}": column for d, column in enumerate(values.T)}
    write_table(pd.DataFrame(columns), out / "speaker_gmms.tsv")
