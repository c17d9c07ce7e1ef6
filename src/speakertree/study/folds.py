"""Which utterances build, adapt and test."""

from collections.abc import Sequence
from itertools import accumulate, combinations
from typing import NamedTuple

FOLDS = (1, 2, 3)


def held_out_in(position: int) -> int:
    """The fold that tests a speaker's utterance, counted from 0. As in the paper, fold 1 tests the 3rd, 6th, ..."""
    return 3 - position % 3


class Trial(NamedTuple):
    """One adaptation to one speaker, and the utterances that score it."""

    split: str
    sessions: str
    adapt: list[str]
    test: list[str]
    seconds: float | None = None  # use only this much of `adapt`


def _trial(groups: dict[str, int], chosen: Sequence[int]) -> Trial:
    adapt = [utterance for utterance, group in groups.items() if group in chosen]
    test = [utterance for utterance, group in groups.items() if group not in chosen]
    return Trial("+".join(str(group + 1) for group in chosen), str(len(chosen)), adapt, test)


def all_splits(groups: dict[str, int], per_size: int | None = None) -> list[Trial]:
    """Every way to adapt on some of a speaker's groups and test on the rest: 14 for four groups."""
    present, trials = sorted(set(groups.values())), []
    for size in range(1, len(present)):
        choices = list(combinations(present, size))
        kept = min(per_size or len(choices), len(choices))
        trials += [_trial(groups, choices[n * len(choices) // kept]) for n in range(kept)]
    return trials


def _leading(utterances: list[str], lengths: dict[str, float], seconds: float | None) -> list[str]:
    """The first utterances, up to the one that brings them to this length."""
    starts = accumulate((lengths[utterance] for utterance in utterances), initial=0.0)
    return [
        utterance for utterance, start in zip(utterances, starts, strict=False) if seconds is None or start < seconds
    ]


def first_half(
    groups: dict[str, int], lengths: dict[str, float], adapt_seconds: float | None, test_seconds: float | None
) -> list[Trial]:
    """Adapt on the first half of the groups, or on the first seconds, and test on the rest, if any is left."""
    present = sorted(set(groups.values()))
    trial = _trial(groups, present[: (len(present) + 1) // 2])
    if adapt_seconds is not None:
        ordered = sorted(groups, key=groups.__getitem__)
        adapt = _leading(ordered, lengths, adapt_seconds)
        trial = Trial(f"{adapt_seconds:g}s", "all", adapt, ordered[len(adapt) :], adapt_seconds)
    return [trial._replace(test=_leading(trial.test, lengths, test_seconds))] if trial.test else []
