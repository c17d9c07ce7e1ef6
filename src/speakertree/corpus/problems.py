"""Reporting every fault of an input at once."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from speakertree.errors import UserError

MAX_SHOWN = 30


def bullets(lines: Sequence[str], limit: int = MAX_SHOWN) -> str:
    rest = [f"and {len(lines) - limit} more"] if len(lines) > limit else []
    return "\n".join(f"  - {line}" for line in [*lines[:limit], *rest])


def refuse(problems: Iterable[str]) -> None:
    """Raise one error for all the problems, if there are any."""
    distinct = list(dict.fromkeys(problems))
    if len(distinct) == 1:
        raise UserError(distinct[0])
    if distinct:
        raise UserError(f"{len(distinct)} problems:\n{bullets(distinct)}")


def suggestion(word: str, choices: Iterable[str]) -> str:
    nearest = get_close_matches(word, list(choices), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
