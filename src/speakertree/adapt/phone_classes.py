"""Knowledge-based regression classes: Tables I to III of the MLLR paper, read from a table of phones."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from speakertree.corpus.tables import read_table
from speakertree.errors import UserError


class _Classes(NamedTuple):
    manner: str
    lips: str  # empty where the class is not divided
    tongue: str


def class_sets(path: Path | str, phones: Sequence[str]) -> dict[str, dict[str, tuple[str, ...]]]:
    """For each class set, every phone's classes from coarse to fine, such as ("vowel", "rounded").

    Silence is a class of its own, which the file need not list: leave it out of `phones`.
    """
    listed = _read(path)
    matched = _match(listed, phones)
    if missing := [phone for phone in phones if phone not in matched]:
        raise UserError(
            f"{path}: no class for the phone(s) {', '.join(map(repr, missing))}. "
            "Add a row for each, spelled as in the lexicon."
        )
    return {
        "phonetic-1": {phone: (row.manner,) for phone, row in matched.items()},
        "phonetic-2": {phone: _divided(row.manner, row.lips) for phone, row in matched.items()},
        "phonetic-3": {phone: _divided(row.manner, row.tongue) for phone, row in matched.items()},
    }


def shipped_set_for(folder: Path | str, phones: Sequence[str]) -> Path | None:
    """The class file in `folder` that covers all the phones. Of several, the one with the fewest others."""
    tables = {path: _read(path) for path in sorted(Path(folder).glob("*.tsv"))}
    covering = [path for path, listed in tables.items() if set(_match(listed, phones)) == set(phones)]
    return min(covering, key=lambda path: len(tables[path]), default=None)


def _divided(manner: str, division: str) -> tuple[str, ...]:
    return (manner, division) if division else (manner,)


def _read(path: Path | str) -> dict[str, _Classes]:
    table = read_table(path, ["phone", "class", "lips", "tongue"])
    listed: dict[str, _Classes] = {}
    for line, row in table.iterrows():
        phone = unicodedata.normalize("NFC", row["phone"])
        classes = _Classes(*(" ".join(row[column].lower().split()) for column in ("class", "lips", "tongue")))
        if len(phone.split()) != 1 or not classes.manner:
            raise UserError(f"{path}, line {line}: a row needs one phone and its class. Complete it or remove it.")
        if listed.setdefault(phone, classes) != classes:
            raise UserError(f"{path}, line {line}: an earlier row gives {phone!r} other classes. Keep one of them.")
    return listed


def _match(listed: Mapping[str, _Classes], phones: Sequence[str]) -> dict[str, _Classes]:
    """The classes of those phones that have a row.

    Case is ignored only where neither side uses it to tell phones apart, as SAMPA does with s and S.
    """
    composed = {phone: unicodedata.normalize("NFC", phone) for phone in phones}
    matched = {}
    for phone, spelling in composed.items():
        rows = [name for name in listed if name.lower() == spelling.lower()]
        alike = {name for name in composed.values() if name.lower() == spelling.lower()}
        if spelling in listed:
            matched[phone] = listed[spelling]
        elif len(rows) == len(alike) == 1:
            matched[phone] = listed[rows[0]]
    return matched
