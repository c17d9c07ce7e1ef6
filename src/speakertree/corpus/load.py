"""From any layout to a checked manifest."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

from speakertree.corpus.groups import assign_groups, rank_sessions
from speakertree.corpus.identifiers import name_entries, repeated_ids
from speakertree.corpus.layouts.detect import list_source
from speakertree.corpus.layouts.listing import Entry, Listing
from speakertree.corpus.manifest import Corpus, Excluded, Utterance
from speakertree.corpus.probe import Probe, probe_files
from speakertree.corpus.problems import bullets, refuse
from speakertree.corpus.roles import cast_speakers, declared_roles
from speakertree.corpus.settings import Reading, Roles, Source
from speakertree.corpus.text import normalise
from speakertree.errors import UserError

MAX_UTTERANCE_SECONDS = 300
MAX_SPEAKERS = 10_000
MAX_UTTERANCES = 1_000_000
# Rounded times may overshoot a file's end. Kaldi forgives the same amount.
MAX_OVERSHOOT_SECONDS = 0.5


def load_corpus(
    corpus: str | list[str | Source],
    reading: Reading,
    roles: Roles,
    seed: int,
    memo: Path | None = None,
    *,
    has_base: bool = False,
) -> Corpus:
    """Read and check one corpus or several. `memo` is a JSON file that remembers what the audio files hold.

    `has_base` says that trained models come from elsewhere: nobody need train, and speakers without a role are targets.
    """
    given = corpus if isinstance(corpus, list) else [corpus]
    sources = [item if isinstance(item, Source) else Source(path=str(item)) for item in given]
    if not sources:
        raise UserError("corpus: the list is empty. Give the path of a table or a folder.")
    listings = [list_source(source, reading) for source in sources]
    entries = [entry for listing in listings for entry in listing.entries]
    problems = [problem for listing in listings for problem in listing.problems]
    declared = declared_roles(entries, problems)
    utterances, excluded = _admit(sources, listings, reading, memo, problems)

    transcribed = {utterance.speaker for utterance in utterances if utterance.text}
    if utterances and not transcribed and not problems:
        problems.append(
            f"{', '.join(source.path for source in sources)}: no recording has a transcript. Fill a table's text "
            "column, put a .txt, .lab or .TextGrid file of the same name beside each recording, or, if the file "
            "names hold the words, set reading: {pattern: '{speaker}/{text}.wav'} to fit them."
        )
    refuse(problems)
    speakers = _speaker_attributes(entries, utterances)
    return Corpus(
        utterances=utterances,
        speakers=speakers,
        casts=cast_speakers(speakers, transcribed, declared, roles, seed, has_base),
        excluded=excluded,
        # One corpus's lexicon and LM would not cover the words of another.
        lexicon=listings[0].lexicon if len(listings) == 1 else None,
        lm=listings[0].lm if len(listings) == 1 else None,
        notes=[note for listing in listings for note in listing.notes],
    )


def load_recordings(path: str | Path, reading: Reading) -> tuple[list[Utterance], list[Excluded]]:
    """One speaker's table, folder or audio file, with or without transcripts."""
    source = Source(path=str(path))
    listing = list_source(source, reading, speaker=Path(path).resolve().stem.strip() or "speaker")
    speakers = sorted({entry.speaker for entry in listing.entries})
    if len(speakers) > 1:
        listing.problems.append(
            f"{path}: {len(speakers)} speakers are named ({', '.join(speakers[:10])}). Keep one speaker's recordings."
        )
    utterances, excluded = _admit([source], [listing], reading, None, listing.problems)
    refuse(listing.problems)
    return utterances, excluded


def _admit(
    sources: list[Source], listings: list[Listing], reading: Reading, memo: Path | None, problems: list[str]
) -> tuple[list[Utterance], list[Excluded]]:
    """Part the usable entries from the lost ones, and add to `problems` whatever must stop the run."""
    entries = [entry for listing in listings for entry in listing.entries]
    _refuse_oversized(entries)
    name_entries(entries)
    problems += repeated_ids(entries)
    probes = probe_files((entry.audio for entry in entries), memo)

    usable, excluded = [], []
    # Each source is judged alone, or a large public corpus would hide the loss of all the user's own speech.
    for source, listing in zip(sources, listings, strict=True):
        lost = list(listing.excluded)
        for entry in listing.entries:
            if reason := _fault(entry, probes[entry.audio]):
                lost.append(Excluded(entry.id, entry.audio, reason))
            else:
                usable.append(entry)
        total = len(listing.entries) + len(listing.excluded)
        if lost and (len(lost) == total or len(lost) > max(1, reading.max_lost_share * total)):
            problems.append(
                f"{source.path}: {len(lost)} of {total} utterances can't be used. Mend them, or raise "
                f"reading.max_lost_share above {reading.max_lost_share:g} to go on with the rest.\n"
                + bullets([f"{item.audio or item.utterance}: {item.reason}" for item in lost], limit=10)
            )
        excluded += lost

    try:
        ranks = rank_sessions({entry.session: entry.origin for entry in reversed(entries)})
    except UserError as error:
        problems.append(str(error))
        ranks = {entry.session: 0 for entry in entries}
    utterances = _utterances(usable, probes, ranks)
    problems += [
        f"{utterance.origin}: '{utterance.id}' lasts {utterance.seconds:.0f} s, and the limit is "
        f"{MAX_UTTERANCE_SECONDS} s. Divide it with start and end columns, a TextGrid or a segments file."
        for utterance in utterances
        if utterance.seconds > MAX_UTTERANCE_SECONDS
    ]
    return utterances, sorted(excluded, key=lambda item: (item.utterance, item.audio))


def _refuse_oversized(entries: list[Entry]) -> None:
    speakers = len({entry.speaker for entry in entries})
    if speakers > MAX_SPEAKERS or len(entries) > MAX_UTTERANCES:
        raise UserError(
            f"The corpus has {speakers:,} speakers and {len(entries):,} utterances; the limits are "
            f"{MAX_SPEAKERS:,} and {MAX_UTTERANCES:,}. Use a part of it."
        )


def _fault(entry: Entry, probe: Probe) -> str:
    if probe.fault:
        return probe.fault
    length = probe.frames / probe.rate
    if entry.start >= length or (entry.end or 0) > length + MAX_OVERSHOOT_SECONDS:
        return f"the segment runs past the file's end at {length:.2f} s; times must be in seconds"
    return "" if _frames(entry, probe) > 0 else "the segment is empty"


def _frames(entry: Entry, probe: Probe) -> int:
    last = probe.frames if entry.end is None else min(round(entry.end * probe.rate), probe.frames)
    return last - round(entry.start * probe.rate)


def _utterances(entries: list[Entry], probes: dict[str, Probe], ranks: dict[str, int]) -> list[Utterance]:
    utterances = []
    for _, run in groupby(sorted(entries, key=lambda entry: (entry.speaker, entry.id)), lambda entry: entry.speaker):
        own = list(run)
        for entry, group in zip(own, assign_groups([ranks[entry.session] for entry in own]), strict=True):
            probe = probes[entry.audio]
            utterances.append(
                Utterance(
                    id=entry.id,
                    speaker=entry.speaker,
                    audio=entry.audio,
                    start=entry.start,
                    end=entry.end,
                    seconds=_frames(entry, probe) / probe.rate,
                    rate=probe.rate,
                    digest=probe.digest,
                    text=normalise(entry.text) or None,
                    session=entry.session,
                    group=group,
                    origin=entry.origin,
                )
            )
    return utterances


def _speaker_attributes(entries: list[Entry], utterances: list[Utterance]) -> dict[str, dict[str, str]]:
    """A column describes a speaker where all their rows that fill it in agree."""
    values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in entries:
        for name, value in entry.attributes.items():
            if value:
                values[entry.speaker][name].add(value)
    return {
        speaker: {name: min(seen) for name, seen in sorted(values[speaker].items()) if len(seen) == 1}
        for speaker in dict.fromkeys(utterance.speaker for utterance in utterances)
    }
