"""Kaldi data directories."""

from pathlib import Path

from speakertree.corpus.layouts.files import Locator
from speakertree.corpus.layouts.listing import Entry, Listing, parse_span
from speakertree.corpus.manifest import Excluded
from speakertree.corpus.text import numbered_lines
from speakertree.errors import UserError

Keyed = dict[str, tuple[str, str]]  # first field -> the rest of the line, and its origin


def find_data_dirs(root: Path) -> list[Path]:
    for pattern in ("wav.scp", "*/wav.scp", "data/*/wav.scp"):
        if found := sorted(root.glob(pattern)):
            return [path.parent for path in found]
    return []


def read_kaldi(data_dirs: list[Path], listing: Listing) -> None:
    # Recipes leave subsets and copies, such as train_5k, beside the directories that they came from.
    chosen = [
        folder
        for part in ("train", "reference", "test")
        for folder in [d for d in data_dirs if d.name == part] or [d for d in data_dirs if d.name.startswith(part)]
    ]
    for folder in data_dirs:
        if chosen and folder not in chosen:
            listing.notes.append(f"{folder} was not read. To use it, list it under `corpus` with a role.")
        else:
            with listing.noting_problems():
                _read_data_dir(folder, listing)


def _read_data_dir(folder: Path, listing: Listing) -> None:
    if not (folder / "utt2spk").exists():
        raise UserError(f"{folder}: utt2spk is missing. Write one, with an utterance and its speaker on each line.")
    recordings = _locate_recordings(folder, listing)
    speakers, texts, sessions, genders, ages = (
        _read_keyed(folder / name, listing) for name in ("utt2spk", "text", "utt2session", "spk2gender", "spk2age")
    )
    segmented = (folder / "segments").exists()
    utterances = _read_keyed(folder / "segments", listing) if segmented else recordings

    for name, (value, origin) in utterances.items():
        try:
            audio, start, end = _parse_segment(value, origin, recordings) if segmented else (value, 0.0, None)
        except UserError as error:
            listing.problems.append(str(error))
            continue
        speaker = _value(speakers, name)
        if not speaker:
            listing.problems.append(f"{origin}: '{name}' has no speaker. Add it to {folder / 'utt2spk'}.")
            continue
        attributes = {"part": folder.name, "gender": _value(genders, speaker), "age": _value(ages, speaker)}
        text, origin = texts.get(name, ("", origin))
        listing.entries.append(
            Entry(audio, speaker, text, origin, name, start, end, _value(sessions, name), attributes=attributes)
        )
    for name, (_, origin) in (speakers | texts).items():
        if name not in utterances:
            reason = f"it is in {origin}, but not in {'segments' if segmented else 'wav.scp'}"
            listing.excluded.append(Excluded(name, "", reason))


def _locate_recordings(folder: Path, listing: Listing) -> Keyed:
    # Kaldi's paths are relative to wherever the recipe was run: usually one or two folders up.
    locator = Locator([folder.parent, folder.parent.parent, folder, Path.cwd()])
    recordings = _read_keyed(folder / "wav.scp", listing)
    if commands := [origin for value, origin in recordings.values() if value.endswith("|")]:
        raise UserError(
            f"{commands[0]}: this is a command ({len(commands)} in the file), and commands are never run. WAV, FLAC, "
            "MP3 and SPHERE are read directly, so give the file's path; or save each command's output as a WAV file."
        )
    return {name: (locator.locate(value.strip("\"'")), origin) for name, (value, origin) in recordings.items()}


def _parse_segment(value: str, origin: str, recordings: Keyed) -> tuple[str, float, float | None]:
    fields = value.split()
    if len(fields) != 3:
        raise UserError(f"{origin}: write four fields: utterance, recording, start and end.")
    if fields[0] not in recordings:
        raise UserError(f"{origin}: the recording '{fields[0]}' is unknown. Add it to wav.scp.")
    return _value(recordings, fields[0]), *parse_span(fields[1], fields[2], origin)


def _read_keyed(path: Path, listing: Listing) -> Keyed:
    keyed: Keyed = {}
    for number, line in numbered_lines(path) if path.exists() else ():
        key, *rest = line.split(None, 1)
        origin = f"{path}, line {number}"
        if key in keyed:
            listing.problems.append(f"{origin}: the ID '{key}' repeats {keyed[key][1]}. Keep one of the lines.")
        keyed[key] = ("".join(rest), origin)
    return keyed


def _value(keyed: Keyed, key: str) -> str:
    return keyed[key][0] if key in keyed else ""
