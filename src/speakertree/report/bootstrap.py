"""95% percentile intervals from a paired bootstrap. A unit is a speaker or an utterance, with all its splits."""

from functools import lru_cache

import numpy as np

RESAMPLES = 2000
MIN_SPEAKERS = 5  # fewer give too few distinct resamples, so utterances are drawn instead
NO_INTERVAL = (np.nan, np.nan)


def werr_interval(baseline_errors: np.ndarray, errors: np.ndarray, seed: int) -> tuple[float, float]:
    """Of the pooled WERR in percent, given each unit's errors under both systems."""
    if len(errors) < 2 or not baseline_errors.any():
        return NO_INTERVAL
    draws = _times_drawn(len(errors), seed)
    before, after = draws @ baseline_errors, draws @ errors
    # A resample without baseline errors can only be a tie or a loss. Dropping it would flatter the system.
    return _central(100 * (before - after) / np.maximum(before, 1))


def mean_interval(values: np.ndarray, seed: int) -> tuple[float, float]:
    """Of the mean over speakers."""
    if len(values) < MIN_SPEAKERS:
        return NO_INTERVAL
    return _central(_times_drawn(len(values), seed) @ values / len(values))


@lru_cache(maxsize=4)
def _times_drawn(units: int, seed: int) -> np.ndarray:
    """[resamples, units]. All systems share the draws, so adding one moves no other's interval."""
    rng = np.random.default_rng(seed % 2**64)
    return rng.multinomial(units, np.full(units, 1 / units), size=RESAMPLES).astype(float)


def _central(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
