"""The pretrained encoder's output for one shard: a file for each speaker."""

from pathlib import Path

from speakertree import store
from speakertree.corpus.clips import Clip, read_clips
from speakertree.pipeline.recordings import to_make
from speakertree.pretrained.encoder import Tap


def run(out: Path, tap: Tap, rate: int, speakers: dict[str, list[Clip]], digests: dict[str, str]) -> None:
    for path, clips in to_make(out, speakers, digests):
        store.save(tap.activations(dict(read_clips(clips, rate, {})), rate), path)
