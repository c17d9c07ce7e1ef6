"""`speakertree check`: all that a run would refuse or exclude, without training anything."""

from pathlib import Path
from typing import Any

import yaml

from speakertree.corpus.check import describe
from speakertree.corpus.clips import Clip
from speakertree.corpus.lexicon import read_lexicon
from speakertree.corpus.problems import bullets
from speakertree.corpus.text import read_text
from speakertree.errors import UserError
from speakertree.frontend.extract import Frontend
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.parallel import thread_map, use_threads
from speakertree.pipeline.config import read_config
from speakertree.pipeline.inputs import Inputs
from speakertree.pipeline.screening import faults


def _configured(path: Path | None) -> dict[str, Any]:
    try:
        values = yaml.safe_load(read_text(path)) if path else None
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from error
    if values is not None and not isinstance(values, dict):
        raise UserError(f"{path} must hold lines such as 'corpus: my.csv'.")
    return values or {}


def check_corpus(files: dict[str, str | None], reading: dict[str, Any], configfile: Path | None) -> str:
    given: dict[str, Any] = _configured(configfile) | {key: value for key, value in files.items() if value}
    inputs = Inputs(read_config(given | {"reading": (given.get("reading") or {}) | reading}), None)
    inputs.check_vocabulary()
    corpus, frontend = inputs.corpus, Frontend(**inputs.frontend)
    lexicon = read_lexicon(inputs.lexicon.path) if inputs.lexicon else None
    pronouncer = Pronouncer.from_lexicon(lexicon or {})
    use_threads(2)

    def listen(first: int) -> list[str]:
        batch = corpus.utterances[first : first + 64]
        speech, unreadable = frontend.extract(Clip(u.id, u.audio, u.start, u.end) for u in batch)
        found = unreadable | faults(speech, {u.id: u.text or "" for u in batch}, pronouncer)
        return [f"{u.id} ({u.origin}): {found[u.id]}" for u in batch if u.id in found]

    heard = [line for lines in thread_map(listen, range(0, len(corpus.utterances), 64)) for line in lines]
    return describe(corpus, lexicon) + (f"\n\nFound by listening:\n{bullets(heard)}" if heard else "")
