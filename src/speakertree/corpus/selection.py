"""Choosing speakers by ID or by attribute."""

import re
from collections.abc import Mapping

from speakertree.corpus.layouts.listing import tidy_name
from speakertree.corpus.problems import refuse, suggestion
from speakertree.corpus.settings import SpeakerFilter
from speakertree.errors import UserError

Speakers = Mapping[str, Mapping[str, str]]

_AGE = re.compile(r"(\d+(?:[.,]\d+)?)(?:;[\d.]*)?")  # clinicians write years;months


def select_speakers(selector: list[str] | SpeakerFilter, speakers: Speakers, setting: str) -> tuple[str, ...]:
    """The sorted speakers that a selector means. `setting` is its config key, for messages."""
    if isinstance(selector, list):
        names = sorted({tidy_name(name) for name in selector})
        refuse(_unknown(name, speakers, setting) for name in names if name not in speakers)
        return tuple(names)
    conditions = {name.lower(): values for name, values in selector.where.items()}
    if selector.part is not None:
        conditions["part"] = [selector.part]
    chosen = sorted(speakers)
    for name, values in conditions.items():
        wanted = {tidy_name(value).casefold() for value in values}
        chosen = [speaker for speaker in chosen if speakers[speaker].get(name, "").casefold() in wanted]
    if selector.min_age is not None or selector.max_age is not None:
        ages = _ages(chosen, speakers, setting)
        chosen = [s for s in chosen if selector.min_age is None or ages[s] >= selector.min_age]
        # Someone of 17.5 is still 17.
        chosen = [s for s in chosen if selector.max_age is None or ages[s] < selector.max_age + 1]
    if not chosen:
        found = "".join(
            f" The corpus has {name}: {', '.join(sorted({a[name] for a in speakers.values() if name in a})) or 'none'}."
            for name in conditions
        )
        raise UserError(
            f"{setting}: no speaker fits {selector.model_dump(exclude_defaults=True)}.{found} Widen the filter."
        )
    return tuple(chosen[:: selector.every][: selector.first])


def _unknown(name: str, speakers: Speakers, setting: str) -> str:
    padded = [speaker for speaker in speakers if speaker.lstrip("0") == name]
    hint = f" Write '{padded[0]}' in quotes, or YAML drops its zeros." if padded else suggestion(name, speakers)
    return f"{setting}: the corpus has no usable speech by a speaker '{name}'.{hint or ' Check the ID.'}"


def _ages(chosen: list[str], speakers: Speakers, setting: str) -> dict[str, float]:
    matches = {speaker: _AGE.fullmatch(speakers[speaker].get("age", "")) for speaker in chosen}
    if ageless := [speaker for speaker, match in matches.items() if not match]:
        raise UserError(
            f"{setting} filters by age, but {len(ageless)} speakers have none: {', '.join(ageless[:10])}. "
            "Give each one number of years, in an age column or in spk2age."
        )
    return {speaker: float(match[1].replace(",", ".")) for speaker, match in matches.items() if match}
