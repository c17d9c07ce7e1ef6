"""The pretrained model's own transcripts of one shard of targets."""

from pathlib import Path

from speakertree.corpus.clips import Clip, read_clips
from speakertree.pipeline.files import write_json
from speakertree.pipeline.recordings import to_make
from speakertree.pretrained.hub import Pretrained
from speakertree.pretrained.network import RATE
from speakertree.pretrained.stock import Stock


def run(
    out: Path, model: Pretrained, language: str | None, speakers: dict[str, list[Clip]], digests: dict[str, str]
) -> None:
    """Numerals are spelled out later: that needs the transcripts, whose correction must not rerun this."""
    stock = None
    for path, clips in to_make(out, speakers, digests):
        stock = stock or Stock(model)  # not before it is needed: every speaker may be reused
        audio = dict(read_clips(clips, RATE, {}))
        spoken = language or stock.language_of(list(audio.values()))
        heard = dict(zip(audio, stock.transcribe(list(audio.values()), spoken), strict=True))
        labels = {"system": "stock", "split": "all", "adaptation_sessions": "all", "seconds": ""}
        write_json([{"labels": labels, "heard": heard, "model": {}, "written_in": spoken}], path)
