"""A corpus table: one row for each utterance."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from speakertree.corpus.layouts.files import Locator
from speakertree.corpus.layouts.listing import Entry, Listing, parse_span, tidy_name
from speakertree.corpus.problems import suggestion
from speakertree.errors import UserError

COLUMNS = ("utterance", "speaker", "audio", "start", "end", "text", "session", "role")
# Keys are written without spaces, hyphens and underscores.
_ALIASES = {
    **dict.fromkeys(["file", "filename", "path", "wav", "audiofile", "audiopath"], "audio"),
    **dict.fromkeys(["transcript", "transcription", "sentence"], "text"),
    **dict.fromkeys(["starttime", "start(s)", "begin"], "start"),
    **dict.fromkeys(["endtime", "end(s)"], "end"),
    "speakerid": "speaker",
    "utteranceid": "utterance",
    "sessionid": "session",
    "sex": "gender",
}


def read_corpus_table(path: Path, listing: Listing, speaker: str | None = None) -> None:
    """With `speaker`, the table needs only an audio column."""
    locator = Locator([path.parent])
    for origin, row in _rows(path, ["audio"] if speaker else ["audio", "speaker", "text"]):
        with listing.noting_problems():
            if speaker and not row.get("speaker"):
                row["speaker"] = speaker
            if empty := [name for name in ("audio", "speaker") if not row[name]]:
                raise UserError(f"{origin}: no {' and no '.join(empty)} is given. Fill it in, or delete the row.")
            start, end = parse_span(row.get("start", ""), row.get("end", ""), origin)
            listing.entries.append(
                Entry(
                    audio=locator.locate(row["audio"]),
                    speaker=row["speaker"],
                    text=row.get("text", ""),
                    origin=origin,
                    id=row.get("utterance", ""),
                    start=start,
                    end=end,
                    session=row.get("session", ""),
                    role=row.get("role", ""),
                    attributes=_attributes(row),
                )
            )


def read_speaker_table(path: Path, listing: Listing) -> None:
    """Give the speakers of a folder their roles and attributes."""
    by_speaker: dict[str, list[Entry]] = {}
    for entry in listing.entries:
        by_speaker.setdefault(entry.speaker, []).append(entry)
    seen = set()
    for origin, row in _rows(path, ["speaker"]):
        speaker = tidy_name(row["speaker"])
        if speaker in seen:
            listing.problems.append(f"{origin}: speaker '{speaker}' has a row already. Keep one of them.")
        elif speaker not in by_speaker:
            listing.notes.append(f"{origin}: '{speaker}' has no recordings.{suggestion(speaker, by_speaker)}")
        seen.add(speaker)
        for entry in by_speaker.get(speaker, []):
            entry.role = row.get("role") or entry.role
            entry.attributes = entry.attributes | _attributes(row)


def _rows(path: Path, required: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    from speakertree.corpus.tables import read_table  # the other layouts need not wait for pandas

    table = read_table(path, required, _ALIASES)
    names = list(table.columns)
    for line, cells in zip(table.index, table.to_numpy().tolist(), strict=True):
        yield f"{path}, line {line}", dict(zip(names, cells, strict=True))


def _attributes(row: dict[str, str]) -> dict[str, str]:
    return {name: tidy_name(value) for name, value in row.items() if value and name not in COLUMNS}
