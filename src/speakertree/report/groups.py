"""Speakers in a few groups by age, gender or another attribute."""

import numpy as np
import pandas as pd

_MAX_GROUPS = 8
_BANDS = 4


def group_speakers(values: pd.Series) -> dict[str, list[str]]:
    """Speakers by label, from values indexed by speaker. Empty if text takes too many values to be a grouping."""
    values = values[values != ""]
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    numbers = numbers[np.isfinite(numbers)]
    groups = {}
    if len(numbers):
        edges = np.quantile(numbers, np.arange(1, _BANDS) / _BANDS) if numbers.nunique() > _BANDS else numbers.unique()
        for _, band in numbers.groupby(np.searchsorted(np.sort(edges), numbers)):
            low, high = band.min(), band.max()
            groups[f"{low:g}" if low == high else f"{low:g}–{high:g}"] = band.index.tolist()
    words = values.drop(numbers.index)
    groups |= {str(label): same.index.tolist() for label, same in words.groupby(words)}
    return groups if len(groups) <= _MAX_GROUPS else {}
