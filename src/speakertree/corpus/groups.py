"""The four groups of a speaker's utterances, which the studies adapt on and score."""

import re
from collections.abc import Sequence

GROUPS = 4


def assign_groups(sessions: Sequence[str]) -> list[int]:
    """The group of each of one speaker's utterances, given their sessions in ID order.

    Sessions are the groups, joined in order where there are more than four. A single session is cut instead.
    """
    ordered = sorted(set(sessions), key=_natural_order)
    if len(ordered) == 1:
        return _cut(len(sessions))
    group_of = dict(zip(ordered, _cut(len(ordered)), strict=True))
    return [group_of[session] for session in sessions]


def _cut(count: int) -> list[int]:
    return [index * min(GROUPS, count) // count for index in range(count)]


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """Session 2 comes before session 10."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name
