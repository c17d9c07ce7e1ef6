"""Kaldi's text files: a row on each line, with spaces between the fields."""

from collections.abc import Iterable
from pathlib import Path

Rows = Iterable[Iterable[object]]


def read_rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if line.strip()]


def write_rows(path: Path, rows: Rows) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
