"""Error rates, and their reduction against a baseline, from counted hypotheses. Rates are in percent."""

import numpy as np
import pandas as pd

from speakertree.report.bootstrap import MIN_SPEAKERS, NO_INTERVAL, mean_interval, werr_interval
from speakertree.report.counting import COUNTS

_TRIAL = ["adaptation_sessions", "seconds", "split", "speaker", "utterance"]
_SUMMED = [*COUNTS, "paired", "paired_errors", "baseline_errors"]


def pair(system: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """A system's rows beside the baseline's errors on the same trials. Only trials that both ran enter a WERR."""
    theirs = baseline.groupby(_TRIAL)["errors"].mean().rename("baseline_errors")
    rows = system.join(theirs, on=_TRIAL)
    paired = rows["baseline_errors"].notna()
    return rows.assign(paired=paired, paired_errors=rows["errors"] * paired).fillna({"baseline_errors": 0})


def speaker_scores(trials: pd.DataFrame) -> dict[str, np.ndarray]:
    """Columns of counts and rates, with an entry for each speaker in ID order."""
    speakers, sums = _sum_by(trials["speaker"], trials)
    return {"speaker": speakers, **sums, **_rates(sums)}


def pooled_scores(trials: pd.DataFrame, speakers: dict[str, np.ndarray], seed: int) -> dict[str, object]:
    """One row of the summary."""
    totals = {name: speakers[name].sum() for name in _SUMMED}
    compared = speakers["paired"] > 0
    by_speaker = compared.sum() >= MIN_SPEAKERS
    units = speakers if by_speaker else _sum_by(trials["speaker"] + "\t" + trials["utterance"], trials)[1]
    drawn = units["paired"] > 0
    low, high = werr_interval(units["baseline_errors"][drawn], units["paired_errors"][drawn], seed)
    wers, werrs = (speakers[name][~np.isnan(speakers[name])] for name in ("wer", "werr"))
    mean_low, mean_high = mean_interval(werrs, seed) if by_speaker else NO_INTERVAL
    return {
        **totals,
        **{name: float(rate) for name, rate in _rates(totals).items()},
        "werr_low": low,
        "werr_high": high,
        "mean_speaker_wer": wers.mean() if len(wers) else np.nan,
        "mean_speaker_werr": werrs.mean() if len(werrs) else np.nan,
        "mean_speaker_werr_low": mean_low,
        "mean_speaker_werr_high": mean_high,
        "speakers": len(compared),
        "harmed": (speakers["paired_errors"] > speakers["baseline_errors"]).sum() if compared.any() else None,
        "interval": "speakers" if by_speaker else "utterances",
    }


def percent(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Missing where the whole is zero."""
    return 100 * part / np.where(whole > 0, whole, np.nan)


def _rates(sums: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        "wer": percent(sums["errors"], sums["words"]),
        "cer": percent(sums["character_errors"], sums["characters"]),
        "werr": percent(sums["baseline_errors"] - sums["paired_errors"], sums["baseline_errors"]),
    }


def _sum_by(keys: pd.Series, trials: pd.DataFrame) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    codes, names = pd.factorize(keys, sort=True)
    return np.asarray(names), {name: np.bincount(codes, trials[name].to_numpy(float)) for name in _SUMMED}
