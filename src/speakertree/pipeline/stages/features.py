"""Features and voice activity of one shard: a file for each speaker."""

from pathlib import Path

from speakertree import store
from speakertree.corpus.audio import file_digest
from speakertree.errors import UserError
from speakertree.frontend.extract import Clip, Frontend
from speakertree.pipeline.files import Features, reused


def run(out: Path, frontend: Frontend, speakers: dict[str, list[Clip]], digests: dict[str, str]) -> None:
    for key, clips in speakers.items():
        if not reused(path := out / f"{key}.npz"):
            store.save(Features(*frontend.extract(clips)), path)
            for audio in {clip.audio for clip in clips}:
                if file_digest(audio) != digests[audio]:  # or new audio would be cached under the old key
                    raise UserError(f"{audio} changed after the run began. Start the run again.")
