"""What jobs pass to each other."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speakertree import store
from speakertree.frontend.speech import Speech


@dataclass(frozen=True)
class Features:
    speech: Speech
    unreadable: dict  # utterance -> reason


@dataclass(frozen=True)
class Speaker:
    features: Path
    texts: dict[str, str]  # of the utterances that have one


def read_speech(features: Path) -> Speech:
    return store.load(Features, features).speech


def read_transcribed(speaker: Speaker, with_speech: bool = False) -> tuple[Speech, list[str]]:
    speech = read_speech(speaker.features)
    audible = speech.has_speech
    kept = speech.take(
        [u for u, name in enumerate(speech.ids) if name in speaker.texts and (audible[u] or not with_speech)]
    )
    return kept, [speaker.texts[name] for name in kept.ids]


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_json(value: Any, path: Path) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")


def reused(path: Path) -> bool:
    """Copy a speaker's file from another finished shard of the stage, if one has it. Its name is its key."""
    for candidate in path.parents[1].glob(f"*/{path.name}"):
        if not candidate.parent.suffix:
            shutil.copyfile(candidate, path)
            return True
    return False


def best_system(tuned: list[Path]) -> Path:
    """The system with the fewest held-out errors; of equals, the simplest."""
    return min(tuned, key=lambda folder: read_json(folder / "system.json")["held_out_wer"] or 0)
