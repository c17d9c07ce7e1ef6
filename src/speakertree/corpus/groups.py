"""The four groups of a speaker's utterances, which the studies adapt on and score."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from speakertree.errors import UserError

GROUPS = 4

_DAY_FIRST = ("%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y", *_DAY_FIRST[2:])


def rank_sessions(origins: Mapping[str, str]) -> dict[str, int]:
    """Each session's place: dates in time, and other names with 2 before 10. `origins` says where each is named."""
    readings = [_parse_dates(origins, formats) for formats in (_DAY_FIRST, _MONTH_FIRST)]
    most = max(map(len, readings))
    orders = [
        sorted(origins, key=lambda name: (dates.get(name, datetime.min), _natural_order(name)))
        for dates in readings
        if len(dates) == most
    ]
    for one, other in zip(orders[0], orders[-1], strict=True):
        if one != other:
            raise UserError(
                f"{origins[one]}: whether the session '{one}' comes before '{other}' depends on whether day or month "
                "is written first. Write dates as 2024-03-31, or number the sessions."
            )
    return {name: rank for rank, name in enumerate(orders[0])}


def assign_groups(session_ranks: Sequence[int]) -> list[int]:
    """The group of each of one speaker's utterances, which come in ID order.

    Sessions are the groups, joined in order where there are more than four. A single session is cut instead.
    """
    ordered = sorted(set(session_ranks))
    if len(ordered) == 1:
        return _cut(len(session_ranks))
    group_of = dict(zip(ordered, _cut(len(ordered)), strict=True))
    return [group_of[rank] for rank in session_ranks]


def _cut(count: int) -> list[int]:
    return [index * min(GROUPS, count) // count for index in range(count)]


def _parse_dates(names: Iterable[str], formats: Sequence[str]) -> dict[str, datetime]:
    dates = {}
    for name in names:
        fields = re.split(r"[ ,./-]+", name)
        for form in formats if len(fields) == 3 else ():
            with suppress(ValueError):
                dates[name] = datetime.strptime(" ".join(fields), form)
    return dates


def _natural_order(name: str) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name
