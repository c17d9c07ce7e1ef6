"""A study's tables, from its hypotheses."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from speakertree.report.counting import count_errors
from speakertree.report.scores import pair, percent, pooled_scores, speaker_scores

CONTROLS = {"selection": [("tree", "uniform"), ("tree+adapt", "uniform+adapt")], "mllr": [("phonetic-1", "auto-8")]}

_KEYS = ["study", "system", "adaptation_sessions", "seconds"]
_COUNTS = ["words", "errors", "substitutions", "deletions", "insertions"]
SUMMARY_COLUMNS = [
    *_KEYS,
    *["wer", "werr", "werr_low", "werr_high", "mean_speaker_wer", "mean_speaker_werr"],
    *["mean_speaker_werr_low", "mean_speaker_werr_high", *_COUNTS, "cer", "speakers", "harmed", "against", "interval"],
]
SPEAKER_COLUMNS = [*_KEYS, "speaker", "wer", "werr", *_COUNTS, "cer", "harmed", "against"]


def study_tables(study: str, hypotheses: pd.DataFrame, seed: int) -> dict[str, pd.DataFrame]:
    """Tables by file stem. The stems depend only on the study; an undefined number is missing, and is written empty.

    All studies have `summary` and `speakers`; `selection` and `mllr` have `controls`, in the summary's columns;
    `mllr` has `table_iv` and `table_v`, as in Borský and Pollák.
    """
    counted = count_errors(hypotheses.fillna("").reset_index(drop=True))
    systems = counted["system"].unique().tolist()
    summary, speakers = _compare(study, counted, [(system, baseline_of(study, system)) for system in systems], seed)
    tables = {"summary": summary, "speakers": speakers}
    if study in CONTROLS:
        present = [contest for contest in CONTROLS[study] if set(contest) <= set(systems)]
        tables["controls"] = _compare(study, counted, present, seed)[0]
    if study == "mllr":
        wers = speakers[speakers["adaptation_sessions"] == "all"].pivot(index="speaker", columns="system", values="wer")
        for stem, family in (("table_iv", "phonetic-"), ("table_v", "auto-")):
            tables[stem] = paper_table(wers[[name for name in systems if name == "none" or name.startswith(family)]])
    return {stem: _rounded(table) for stem, table in tables.items()}


def baseline_of(study: str, system: str) -> str:
    if study == "selection":
        return "root+map" if "+" in system else "root"
    return "mono" if study == "baseline" else "none"


def paper_table(wers: pd.DataFrame) -> pd.DataFrame:
    """WERs by speaker (rows) and system (columns), then mean(WER), and mean(WERR) against `none`."""
    before = wers.reindex(columns=["none"]).to_numpy(float)
    werrs = pd.DataFrame(percent(before - wers.to_numpy(float), before), columns=wers.columns)
    means = [wers.mean(), werrs.drop(columns="none", errors="ignore").mean()]
    table = pd.concat([wers, pd.DataFrame(means, index=["mean(WER)", "mean(WERR)"])])
    return table.rename_axis(index="speaker", columns=None).reset_index()


def _compare(
    study: str, counted: pd.DataFrame, contests: list[tuple[str, str]], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pooled and the per-speaker rows of each (system, baseline)."""
    rows_of = {system: rows for system, rows in counted.groupby("system")}
    pooled, each = [], []
    for system, against in contests:
        paired = pair(rows_of[system], rows_of.get(against, counted.iloc[:0]))
        for sessions, seconds, trials in _conditions(study, paired):
            keys = dict(zip(_KEYS, (study, system, sessions, seconds), strict=True), against=against)
            speakers = speaker_scores(trials)
            harmed = np.where(speakers["paired"] > 0, speakers["paired_errors"] > speakers["baseline_errors"], np.nan)
            pooled.append(keys | pooled_scores(trials, speakers, seed))
            each.append(pd.DataFrame({**keys, **speakers, "harmed": harmed}, columns=SPEAKER_COLUMNS))
    by_speaker = pd.concat(each, ignore_index=True) if each else pd.DataFrame(columns=SPEAKER_COLUMNS)
    return pd.DataFrame(pooled, columns=SUMMARY_COLUMNS), by_speaker


def _conditions(study: str, trials: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The adaptation sessions, seconds and trials of each of a system's rows."""
    if study == "curve":
        for seconds in sorted(trials["seconds"].unique(), key=amount):
            yield "all", seconds, trials[trials["seconds"] == seconds]
        return
    for sessions in sorted(set(trials["adaptation_sessions"].unique()) - {"all"}):
        yield sessions, "", trials[trials["adaptation_sessions"] == sessions]
    yield "all", "", trials


def amount(seconds: str) -> float:
    """Sorts amounts of speech, with `all` last."""
    return np.inf if seconds in ("all", "") else float(seconds)


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    whole = table.columns.intersection([*_COUNTS, "speakers", "harmed"])
    table = table.astype(dict.fromkeys(whole, "Int64"))
    # Adding zero turns -0.0 into 0.0.
    return table.assign(**{name: table[name].round(2) + 0.0 for name in table.select_dtypes("float").columns})
