"""Features and voice activity of one shard: a file for each speaker."""

from pathlib import Path

from speakertree import store
from speakertree.corpus.clips import Clip
from speakertree.frontend.extract import Frontend
from speakertree.pipeline.files import Features
from speakertree.pipeline.recordings import to_make


def run(out: Path, frontend: Frontend, speakers: dict[str, list[Clip]], digests: dict[str, str]) -> None:
    for path, clips in to_make(out, speakers, digests):
        store.save(Features(*frontend.extract(clips)), path)
