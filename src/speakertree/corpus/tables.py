"""Tables as people and spreadsheets save them, and our own tab-separated output."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from speakertree.corpus.atomic import write_text_atomically
from speakertree.corpus.problems import refuse
from speakertree.corpus.text import read_text
from speakertree.errors import UserError

Rows = list[tuple[int, list[str]]]  # line number, cells

_DELIMITERS = "\t,;|"
_HEADER_SEARCH_LINES = 50
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_DEFUSED = re.compile(r"'+[=+\-@\t\r]")  # the apostrophe that write_table puts before a formula
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def read_table(path: str | Path, required: Sequence[str], aliases: Mapping[str, str] | None = None) -> pd.DataFrame:
    """A CSV, TSV or xlsx table as stripped strings under lower-case headers, indexed by line number.

    The header is the first row that names every required column, which also settles the delimiter or the sheet.
    `aliases` maps other names of a column to its own.
    """
    path = Path(path)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UserError(f"{path}: this kind of spreadsheet can't be read. Save it as .xlsx or as CSV UTF-8.")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    text = "" if is_workbook else read_text(path).removesuffix("\x1a")
    readings = _sheets(path) if is_workbook else {mark: list(_split_lines(text, mark)) for mark in _DELIMITERS}

    candidates = [
        (key, line, _column_names(cells, aliases or {}))
        for key, rows in readings.items()
        for line, cells in rows[:_HEADER_SEARCH_LINES]
        if any(cell.strip() for cell in cells)
    ]
    if not candidates:
        raise UserError(f"{path}: the table is empty. It needs a header row with the columns {', '.join(required)}.")
    key, header_line, header = max(candidates, key=lambda c: (len(set(required) & set(c[2])), -c[1], len(c[2]) > 1))
    if missing := [name for name in required if name not in header]:
        raise UserError(
            f"{path}, line {header_line}: no column is called {' or '.join(map(repr, missing))}; found "
            f"{', '.join(repr(name[:40]) for name in header[:12])}. The header row must name {', '.join(required)}."
        )
    rows = readings[key][header_line:] if is_workbook else _records(path, text, key, header_line, len(header))
    return _frame(path, header_line, header, rows, aliases or {})


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write a TSV file. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.rename(columns=_defuse)
    for name in safe.columns:
        if not pd.api.types.is_numeric_dtype(safe[name]):
            safe[name] = safe[name].astype(object).map(_defuse)
    write_text_atomically(Path(path), safe.to_csv(sep="\t", index=False, lineterminator="\n"))


def read_text_table(path: Path) -> pd.DataFrame:
    """The inverse of write_table, with every cell as text: the speaker 007 and the word `null` stay what they are."""
    table = pd.read_csv(path, sep="\t", dtype=str, na_filter=False, encoding="utf-8")
    for name in table.columns:
        if defused := {cell: cell[1:] for cell in table[name].unique().tolist() if _DEFUSED.match(cell)}:
            table[name] = table[name].map(defused).fillna(table[name])
    return table.rename(columns=lambda name: name[1:] if _DEFUSED.match(name) else name)


def _defuse(value: Any) -> Any:
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def _clean(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b").strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _column_names(cells: list[str], aliases: Mapping[str, str]) -> list[str]:
    names = [" ".join(unicodedata.normalize("NFC", _clean(cell)).lower().split()) for cell in cells]
    for index, name in enumerate(names):
        meaning = aliases.get(re.sub(r"[ _-]", "", name))
        if meaning and meaning not in names:
            names[index] = meaning
    return names


def _split_lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The first lines, each on its own, so that a stray quotation mark in a title can't hide the header."""
    for number, line in enumerate(text.split("\n", _HEADER_SEARCH_LINES)[:_HEADER_SEARCH_LINES], start=1):
        yield number, next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))


def _records(path: Path, text: str, delimiter: str, header_line: int, width: int) -> Rows:
    body = "".join(text.split("\n", header_line)[header_line:])
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], header_line + 1
    try:
        for cells in reader:
            # A cell may span lines, but one that holds whole rows began with a quotation mark that was only text.
            if any(later.count(delimiter) >= max(1, width - 1) for cell in cells for later in cell.split("\n")[1:]):
                raise csv.Error
            rows.append((line, cells))
            line = header_line + reader.line_num + 1
    except csv.Error:
        if delimiter == "\t":  # most programs write TSV without any quoting
            return [(number, row.split("\t")) for number, row in enumerate(body.split("\n"), start=header_line + 1)]
        raise UserError(f"{path}, line {line}: a quotation mark is never closed. Close it or remove it.") from None
    return rows


def _sheets(path: Path) -> dict[str, Rows]:
    import openpyxl  # slow to import, and seldom needed

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            book = openpyxl.load_workbook(path, data_only=True)
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(f"{path}: the workbook can't be read ({error}). Save it again, as .xlsx or CSV.") from None
    return {sheet.title: _sheet_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _sheet_rows(sheet: Any) -> Rows:
    grid = [[_shown(cell) for cell in row] for row in sheet.iter_rows()]
    # A speaker's name, merged down over their rows, is stored only in the first.
    for merged in sheet.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return list(enumerate(grid, start=1))


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "n" and value == int(value):
        # The format 000 shows the number 7 as the ID 007.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return str(value).removesuffix(" 00:00:00")


def _frame(path: Path, header_line: int, header: list[str], rows: Rows, aliases: Mapping[str, str]) -> pd.DataFrame:
    named = [index for index, name in enumerate(header) if name]
    problems = [
        f"{path}, line {header_line}: two columns are called '{name}'. Rename one."
        for name in header
        if name and header.count(name) > 1
    ]
    kept = {}
    for line, raw in rows:
        cells = [_clean(cell) for cell in raw] + [""] * (len(header) - len(raw))
        # Tables that were joined end to end repeat their header.
        if not any(cells) or (cells[named[0]].lower() in {*header, *aliases} and _column_names(raw, aliases) == header):
            continue
        if any(cells[len(header) :]):
            problems.append(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} headers. "
                "Put quotation marks around a cell that holds the delimiter."
            )
        kept[line] = [cells[index] for index in named]
    refuse(problems)
    lines = pd.Index(list(kept), name="line", dtype=int)
    return pd.DataFrame(list(kept.values()), index=lines, columns=[header[index] for index in named], dtype=str)
