"""A manifest as a corpus table, or as Kaldi data directories."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from speakertree.corpus.atomic import write_text_atomically
from speakertree.corpus.layouts.table import COLUMNS
from speakertree.corpus.manifest import Corpus, Utterance
from speakertree.errors import UserError

_KALDI_PARTS = {"train": "train", "reference": "reference", "target": "test", "none": "unused", "": "all"}


def manifest_table(corpus: Corpus) -> pd.DataFrame:
    """One row for each utterance, with its speaker's role and attributes. It can be read again as a corpus."""
    roles = corpus.main_roles()
    attributes = sorted({name for own in corpus.speakers.values() for name in own} - set(COLUMNS))
    rows = [
        [u.id, u.speaker, u.audio, u.start, u.end, u.text or "", u.session, roles[u.speaker]]
        + [corpus.speakers[u.speaker].get(name, "") for name in attributes]
        for u in corpus.utterances
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS, *attributes]).astype({"end": float})


def export_kaldi(corpus: Corpus, folder: Path) -> None:
    """Write a data directory for each role: train, reference, test and unused, or `all` where speakers rotate."""
    roles = corpus.main_roles()
    parts = defaultdict(list)
    for utterance in corpus.utterances:
        parts[_KALDI_PARTS[roles[utterance.speaker]]].append(utterance)
    contents = {part: _kaldi_files(utterances, corpus) for part, utterances in parts.items()}
    for part, files in contents.items():
        for name, lines in files.items():
            if lines:
                text = "".join(f"{key} {lines[key]}".rstrip() + "\n" for key in sorted(lines))
                write_text_atomically(Path(folder, part, name), text)
            else:
                Path(folder, part, name).unlink(missing_ok=True)  # from an earlier export


def _kaldi_files(utterances: list[Utterance], corpus: Corpus) -> dict[str, dict[str, str]]:
    by_key = {_utterance_key(utterance): utterance for utterance in utterances}
    speakers = {_key(utterance.speaker): corpus.speakers[utterance.speaker] for utterance in utterances}
    if len(by_key) < len(utterances) or len(speakers) < len({utterance.speaker for utterance in utterances}):
        raise UserError("Some IDs become the same once written Kaldi's way, as SPEAKER-ID without spaces. Rename them.")
    spoken = defaultdict(list)
    for key in sorted(by_key):
        spoken[_key(by_key[key].speaker)].append(key)
    genders = {key: own.get("gender", "")[:1].lower() for key, own in speakers.items()}
    files = {
        "wav.scp": {key: u.audio for key, u in by_key.items()},
        "segments": {},
        "text": {key: u.text or "" for key, u in by_key.items()},
        "utt2spk": {key: _key(u.speaker) for key, u in by_key.items()},
        "spk2utt": {speaker: " ".join(keys) for speaker, keys in spoken.items()},
        "utt2session": {key: u.session for key, u in by_key.items() if u.session},
        "spk2age": {key: own["age"] for key, own in speakers.items() if "age" in own},
        "spk2gender": genders if set(genders.values()) <= {"m", "f"} else {},  # Kaldi accepts nothing else
    }
    if any(u.start or u.end is not None for u in utterances):
        paths = sorted({u.audio for u in utterances})
        recordings = {path: f"{_key(Path(path).stem)}-{number}" for number, path in enumerate(paths, start=1)}
        files["wav.scp"] = {name: path for path, name in recordings.items()}
        files["segments"] = {
            key: f"{recordings[u.audio]} {u.start:.6f} {u.start + u.seconds:.6f}" for key, u in by_key.items()
        }
    return files


def _key(name: str) -> str:
    return "_".join(name.split())


def _utterance_key(utterance: Utterance) -> str:
    """Kaldi needs utterances to sort as their speakers do."""
    prefix = f"{_key(utterance.speaker)}-"
    return prefix + _key(utterance.id).removeprefix(prefix)
