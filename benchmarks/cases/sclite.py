"""Our error counts against those of NIST's sclite, utterance by utterance."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import run_command
from benchmarks.workflow import finished_baseline, read_tsv
from speakertree.report.counting import count_errors

KINDS = ["substitutions", "deletions", "insertions"]
SCLITE_COSTS = [4, 3, 3]  # ours are all 1, so sclite may prefer an alignment with more errors
SCORES = re.compile(r"^id: \(row-(\d+)\)\nScores: \(#C #S #D #I\) \d+ (\d+) (\d+) (\d+)", re.MULTILINE)


def measure(setup: Setup) -> Iterator[Row]:
    results = setup.results or finished_baseline(setup).results
    table = results / "tables" / "hypotheses.tsv"
    hypotheses = read_tsv(table if table.exists() else results / "baseline" / "hypotheses.tsv")
    counted = count_errors(hypotheses)
    ours, theirs, words = counted[KINDS], _sclite(hypotheses, emptied(setup.work / "sclite")), counted["words"].sum()

    surplus, saving = (theirs - ours).sum(axis=1), (ours - theirs) @ SCLITE_COSTS
    differs = (ours != theirs).any(axis=1)
    explained = (surplus >= 0) & (saving >= 0)  # each side's alignment is the better one by its own costs
    yield Row(
        f"error counts of {results.name}, against sclite",
        our_wer={"pooled": 100 * ours.to_numpy().sum() / words},
        peer_wer={"pooled": 100 * theirs.to_numpy().sum() / words},
        notes=f"Substitutions, deletions and insertions in {words} words: {ours.sum().tolist()} and "
        f"{theirs.sum().tolist()}. Of {len(ours)} hypotheses, {(differs & (surplus == 0)).sum()} split the same total "
        f"differently and {(surplus != 0).sum()} differ in their total. Differences that neither a tie nor sclite's "
        f"costs explain: {(~explained).sum()}.",
    )


def _sclite(hypotheses: pd.DataFrame, folder: Path) -> pd.DataFrame:
    said, heard, log = folder / "reference.trn", folder / "hypothesis.trn", folder / "alignments.txt"
    for path in (said, heard):
        path.write_text("".join(f"{text} (row-{n})\n" for n, text in hypotheses[path.stem].items()), encoding="utf-8")
    program = ["sclite"] if shutil.which("sclite") else ["sctk", "sclite"]  # Debian's name
    files = ["-r", said, "trn", "-h", heard, "trn"]
    run_command([*program, *files, "-i", "spu_id", "-e", "utf-8", "-s", "-f", "0", "-o", "pralign", "stdout"], log)
    scores = pd.DataFrame(SCORES.findall(log.read_text(encoding="utf-8")), columns=["row", *KINDS]).astype(int)
    return scores.set_index("row").loc[hypotheses.index]
