import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from speakertree.corpus.tables import write_table
from speakertree.report.bootstrap import werr_interval
from speakertree.report.tables import study_tables

# Tables IV and V of Borský and Pollák.
PAPER_SYSTEMS = ["none", *(f"phonetic-{n}" for n in (1, 2, 3)), *(f"auto-{n}" for n in (2, 4, 8, 12, 16, 32))]
PAPER = {
    "066": [29.31, 26.29, 26.72, 27.16, 26.29, 25.86, 27.16, 27.59, 28.02, 26.29],
    "108": [22.07, 14.41, 15.77, 16.67, 18.02, 15.32, 14.86, 14.86, 15.32, 15.32],
    "110": [14.73, 13.83, 13.84, 12.95, 13.39, 12.95, 12.95, 13.84, 13.84, 13.84],
    "379": [16.08, 13.99, 12.59, 13.29, 12.59, 12.59, 14.69, 13.99, 11.89, 12.59],
    "430": [15.82, 13.7, 13.78, 13.78, 15.31, 15.82, 14.8, 14.29, 14.29, 13.78],
    "432": [20.88, 13.19, 13.19, 13.19, 14.29, 14.19, 14.19, 13.19, 13.19, 13.74],
    "475": [31.87, 22.31, 21.91, 21.91, 25.5, 22.71, 21.91, 24.7, 20.72, 20.31],
    "485": [44.57, 33.7, 35.33, 35.33, 33.15, 34.24, 33.7, 35.33, 36.41, 34.78],
    "486": [26.06, 21.81, 21.28, 21.28, 20.21, 20.74, 20.21, 21.28, 22.34, 21.81],
    "487": [28.39, 26.27, 27.97, 26.69, 31.36, 28.39, 26.29, 24.58, 28.39, 28.81],
    "488": [32.64, 20.21, 21.24, 22.28, 22.28, 20.73, 20.21, 21.76, 21.76, 23.32],
}


def trial(system, speaker, errors, words=10, **columns):
    row = {"system": system, "split": "1", "adaptation_sessions": "1", "seconds": "", "speaker": speaker}
    texts = {"reference": " ".join("a" * words), "hypothesis": " ".join("b" * errors + "a" * (words - errors))}
    return row | {"utterance": f"{speaker}-1"} | texts | columns


def tables_of(study, trials, seed=0):
    return study_tables(study, pd.DataFrame(trials).assign(study=study), seed)


def pooled(table):
    return table[table.adaptation_sessions == "all"].set_index("system")


def test_the_papers_rows_give_the_papers_means():
    # Each speaker says 10,000 words, so that every printed WER is a whole number of errors.
    trials = []
    for speaker, wers in PAPER.items():
        for system, wer in zip(PAPER_SYSTEMS, wers, strict=True):
            whole, rest = divmod(round(100 * wer), 100)
            trials += [trial(system, speaker, whole + (n < rest), 100, utterance=str(n)) for n in range(100)]
    tables = tables_of("mllr", trials)
    four, five = (tables[stem].set_index("speaker") for stem in ("table_iv", "table_v"))
    assert [*four.columns, *five.columns[1:]] == PAPER_SYSTEMS
    assert four.loc["066"].tolist() == PAPER["066"][:4]
    assert four.loc["mean(WER)"].tolist() == pytest.approx([25.67, 19.98, 20.32, 20.41], abs=0.02)
    # The printed rows of Setup_1 give 20.96.
    assert four.loc["mean(WERR)"].tolist()[1:] == pytest.approx([20.91, 20.14, 19.91], abs=0.06)
    # The paper misprints 21.13 as 22.12.
    assert five.loc["mean(WER)"].tolist()[1:] == pytest.approx([21.13, 20.32, 20.08, 20.49, 20.56, 20.41], abs=0.02)
    assert five.loc["mean(WERR)"].tolist()[1:] == pytest.approx([16.68, 19.72, 20.25, 19.3, 19.49, 19.78], abs=0.1)
    setup_2 = pooled(tables["summary"]).loc["phonetic-2"]
    assert (setup_2.mean_speaker_wer, setup_2.mean_speaker_werr, setup_2.werr) == (20.33, 20.14, 20.82)
    control = pooled(tables["controls"]).loc["phonetic-1"]
    assert control.against == "auto-8" and control.werr_low < 0 < control.werr_high


def test_counts_each_kind_of_error():
    pairs = [("a b c", "a x c"), ("d e", ""), ("f", "f gg"), ("", "h")]
    trials = [trial("mono", "s", 0, reference=r, hypothesis=h, utterance=h) for r, h in pairs]
    row = pooled(tables_of("baseline", trials)["summary"]).loc["mono"]
    assert (row.words, row.substitutions, row.deletions, row.insertions, row.wer) == (6, 1, 2, 2, 83.33)
    assert row.cer == round(100 * (1 + 3 + 3 + 1) / 9, 2)


def test_pooled_and_mean_rates_differ_and_losses_count():
    trials = [trial("none", "x", 8, 40), trial("none", "y", 2), trial("mine", "x", 4, 40), trial("mine", "y", 3)]
    tables = tables_of("mllr", trials)
    row = pooled(tables["summary"]).loc["mine"]
    assert (row.wer, row.werr, row.mean_speaker_wer, row.mean_speaker_werr) == (14, 30, 20, 0)
    assert (row.speakers, row.harmed, row.interval) == (2, 1, "utterances")
    assert pooled(tables["speakers"]).loc["mine", ["werr", "harmed"]].to_numpy().tolist() == [[50, 0], [-50, 1]]


def test_selection_has_two_baselines_controls_and_a_row_for_each_amount():
    errors = {"root": (8, 4), "tree": (4, 4), "uniform": (5, 5), "root+map": (2, 2), "tree+adapt": (3, 2)}
    trials = [
        trial(system, "s", count, split=sessions, adaptation_sessions=sessions)
        for system, counts in errors.items()
        for sessions, count in zip("13", counts, strict=True)
    ]
    tables = tables_of("selection", trials)
    summary = tables["summary"]
    assert summary.system.unique().tolist() == list(errors)
    tree = summary[summary.system == "tree"]
    assert dict(zip(tree.adaptation_sessions, tree.werr, strict=True)) == {"1": 50, "3": 0, "all": 33.33}
    assert pooled(summary).loc["tree+adapt", ["against", "werr"]].tolist() == ["root+map", -25]
    assert pooled(tables["controls"]).werr.to_dict() == {"tree": 20}


def test_curve_compares_at_the_same_seconds_in_numeric_order():
    errors = {"all": (4, 1), "10": (5, 4), "5": (8, 10)}
    trials = [trial(s, "x", e[n], seconds=t) for t, e in errors.items() for n, s in enumerate(["none", "map"])]
    rows = tables_of("curve", trials)["summary"].query("system == 'map'")
    assert rows[["adaptation_sessions", "seconds", "werr"]].to_numpy().tolist() == [
        ["all", "5", -25],
        ["all", "10", 20],
        ["all", "all", 75],
    ]


def test_werr_uses_only_trials_that_both_systems_ran():
    trials = [trial("none", "x", 4), trial("none", "y", 9), trial("map", "x", 3), trial("map", "z", 9)]
    assert pooled(tables_of("mllr", trials)["summary"]).loc["map", ["wer", "werr"]].tolist() == [60, 25]


@pytest.mark.parametrize("baseline", [[], [trial("none", "x", 0)], [trial("none", "x", 0, words=0)]])
def test_no_werr_without_baseline_errors(baseline, tmp_path):
    tables = tables_of("mllr", [*baseline, trial("auto-8", "x", 2)])
    assert tables["summary"][["werr", "werr_low", "mean_speaker_werr"]].isna().all(axis=None)
    for table in tables.values():
        write_table(table, tmp_path / "table.tsv")
        assert not {"nan", "inf", "-inf", "<na>"} & set((tmp_path / "table.tsv").read_text().lower().split())


def test_no_hypotheses_give_every_table():
    tables = study_tables("mllr", pd.DataFrame([trial("none", "x", 0)])[:0], 0)
    assert list(tables) == ["summary", "speakers", "controls", "table_iv", "table_v"]
    assert tables["summary"].empty and "werr" in tables["summary"]


def test_interval_agrees_with_scipy():
    rng = np.random.default_rng(1)
    before = rng.integers(5, 60, 40)
    after = rng.binomial(before, 0.8)

    def werr(before, after, axis):
        return 100 * (1 - after.sum(axis) / before.sum(axis))

    expected = stats.bootstrap((before, after), werr, paired=True, method="percentile", random_state=rng)
    assert werr_interval(before, after, 0) == pytest.approx(expected.confidence_interval, abs=0.25)


def test_resamples_without_baseline_errors_still_count_as_losses():
    assert werr_interval(np.array([1, 0, 0, 0, 0]), np.array([0, 1, 0, 0, 0]), 0)[0] < -100


@pytest.mark.parametrize(("speakers", "unit"), [(4, "utterances"), (5, "speakers")])
def test_repeated_splits_do_not_narrow_the_interval(speakers, unit):
    once = [trial(s, f"s{n}", e) for n in range(speakers) for s, e in (("root", 6), ("node", 2 + n))]
    repeated = [row | {"split": split} for row in once for split in "1234"]
    first, second = (pooled(tables_of("selection", t)["summary"]).loc["node"] for t in (once, repeated))
    assert first.interval == unit
    assert first.werr_low == second.werr_low < first.werr < first.werr_high == second.werr_high


@pytest.mark.parametrize("speakers", [2, 9])
def test_row_order_changes_nothing(speakers):
    rng = np.random.default_rng(0)
    shuffled, trials = [], []
    for system in ("none", "phonetic-1", "auto-8"):
        own = [trial(system, f"s{n % speakers}", rng.integers(9), utterance=str(n)) for n in range(30)]
        trials += own
        shuffled += list(rng.permutation(own))
    expected = tables_of("mllr", trials)
    for stem, table in tables_of("mllr", shuffled).items():
        pd.testing.assert_frame_equal(table, expected[stem], check_exact=True)


def test_tables_import_nothing_of_the_page():
    code = "import sys, speakertree.report.tables; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    ours = {name.rpartition(".")[2] for name in modules if name.startswith("speakertree.report.")}
    assert ours == {"tables", "scores", "counting", "bootstrap"} and "matplotlib" not in modules
