"""An ID for every utterance, and no ID twice."""

from collections import defaultdict

from speakertree.corpus.layouts.listing import Entry, tidy_name


def name_entries(entries: list[Entry]) -> None:
    """Name those without an ID after their speaker and file, adding folders where a speaker's file names repeat."""
    unnamed = defaultdict(list)
    for entry in entries:
        if not entry.id:
            unnamed[entry.speaker].append(entry)
    for speaker, own in unnamed.items():
        parts = {entry.audio: _path_parts(entry.audio) for entry in own}
        distinct, depth = len(set(parts.values())), 1
        while len({path[-depth:] for path in parts.values()}) < distinct:
            depth += 1
        for entry in own:
            name = tidy_name("-".join(parts[entry.audio][-depth:]))
            entry.id = name if name.startswith((f"{speaker}-", f"{speaker}_")) else f"{speaker}-{name}"
            if entry.start or entry.end is not None:
                entry.id += f"-{round(entry.start * 1000):08d}"  # padded, so that IDs sort in time


def repeated_ids(entries: list[Entry]) -> list[str]:
    first: dict[str, Entry] = {}
    return [
        f"{entry.origin}: the utterance '{entry.id}' repeats {first[entry.id].origin}. Remove one, or rename it."
        for entry in entries
        if first.setdefault(entry.id, entry) is not entry
    ]


def _path_parts(audio: str) -> tuple[str, ...]:
    *folders, name = audio.strip("/").split("/")
    return (*folders, name.rpartition(".")[0] or name)
