"""The loop of every job that reads audio."""

from collections.abc import Iterator
from pathlib import Path

from speakertree.corpus.audio import file_digest
from speakertree.corpus.clips import Clip
from speakertree.errors import UserError
from speakertree.pipeline.files import reused


def to_make(out: Path, speakers: dict[str, list[Clip]], digests: dict[str, str]) -> Iterator[tuple[Path, list[Clip]]]:
    """Each speaker's file that no finished shard has, with their clips. `speakers` is by file name."""
    for name, clips in speakers.items():
        if not reused(path := out / name):
            yield path, clips
            for audio in {clip.audio for clip in clips}:
                if file_digest(audio) != digests[audio]:  # or new audio would be cached under the old key
                    raise UserError(f"{audio} changed after the run began. Start the run again.")
