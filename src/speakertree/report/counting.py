"""Word and character errors of each hypothesis."""

import jiwer
import numpy as np
import pandas as pd

COUNTS = ["words", "errors", "substitutions", "deletions", "insertions", "characters", "character_errors"]


def count_errors(hypotheses: pd.DataFrame) -> pd.DataFrame:
    """The table with a column for each of COUNTS. Systems and splits mostly agree, so a pair is aligned only once."""
    pairs = list(zip(hypotheses["reference"].tolist(), hypotheses["hypothesis"].tolist(), strict=True))
    known = {pair: _count(*pair) for pair in set(pairs)}
    counts = np.array([known[pair] for pair in pairs], dtype=np.int64).reshape(-1, len(COUNTS))
    return hypotheses.assign(**dict(zip(COUNTS, counts.T, strict=True)))


def _count(reference: str, hypothesis: str) -> tuple[int, ...]:
    reference, hypothesis = " ".join(reference.split()), " ".join(hypothesis.split())
    if reference == hypothesis:
        return len(reference.split()), 0, 0, 0, 0, len(reference), 0
    words = jiwer.process_words(reference, hypothesis)
    letters = jiwer.process_characters(reference, hypothesis)
    kinds = words.substitutions, words.deletions, words.insertions
    character_errors = letters.substitutions + letters.deletions + letters.insertions
    return len(reference.split()), sum(kinds), *kinds, len(reference), character_errors
