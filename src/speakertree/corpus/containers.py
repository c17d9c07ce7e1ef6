"""Whether an audio file is all there. libsndfile reads a truncated one without complaint."""

import os
import re
from pathlib import Path

import soundfile

# Programs that write to a pipe can't go back to fill in the length, and leave a huge number of bytes there.
_STREAMED_BYTES = 0x7F000000
_LONGEST_OGG_PAGE = 65307
_MP3_FRAME = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xef]")
_MPEG1_KBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MPEG2_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)


def is_cut_off(sound: soundfile.SoundFile, header: bytes) -> bool:
    """For the formats where that shows without decoding: WAV, AIFF, SPHERE and Ogg."""
    if sound.format == "NIST":
        count = re.search(rb"sample_count -i (\d+)", header)
        return count is not None and int(count[1]) > sound.frames
    if sound.format == "OGG":
        return _ends_inside_ogg_page(sound.name)
    sizes = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", sound.extra_info)
    # Some recorders count the header in the size of the data.
    return sizes is not None and int(sizes[2]) + 128 < int(sizes[1]) < _STREAMED_BYTES


def count_mp3_samples(path: str | Path, rate: int) -> int:
    """What an MP3 really holds, by stepping from frame to frame."""
    content = Path(path).read_bytes()
    samples, kbits = (1152, _MPEG1_KBITS) if rate >= 32000 else (576, _MPEG2_KBITS)
    position = total = 0
    if content.startswith(b"ID3"):  # a tag, whose length is written in four 7-bit bytes
        position = 10 + sum(byte << shift for byte, shift in zip(content[6:10], (21, 14, 7, 0), strict=False))
    while frame := _MP3_FRAME.search(content, position):
        bitrate, padding = kbits[frame[0][2] >> 4] * 1000, frame[0][2] >> 1 & 1
        position = frame.start() + samples // 8 * bitrate // rate + padding
        total += samples
    return total


def _ends_inside_ogg_page(path: bytes) -> bool:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _LONGEST_OGG_PAGE))
        tail = file.read()
    # A page is a 27-byte header that ends with its number of segments, then their lengths, then their bytes.
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
