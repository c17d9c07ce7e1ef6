"""Audio files: their samples, their length and whether they are whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr
import xxhash
from numpy.typing import NDArray

from speakertree.corpus.containers import count_mp3_samples, is_cut_off
from speakertree.errors import UserError

# An MP3 frame borrows bits from earlier ones, so the first frames after a seek decode as silence.
_MP3_LEAD_IN_SECONDS = 3
# An MP3's stated length may be an estimate: it is allowed to be off by this much, and by half a percent.
_MP3_SLACK_SECONDS = 0.2
_CUT_OFF = "the file is cut off; copy or export it again"
_CONVERT = "convert it, e.g. with `ffmpeg -i FILE out.wav`"


class AudioError(UserError):
    def __init__(self, path: str | Path, reason: str) -> None:
        super().__init__(path, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.reason}"


def read_audio(path: str | Path, rate: int, start: float = 0.0, end: float | None = None) -> NDArray[np.float32]:
    """Mono samples in [-1, 1] at `rate` Hz, from `start` to `end` seconds."""
    with _open_whole(path) as sound:
        if sound.subtype == "MPEG_LAYER_III" and end is None:
            _require_stated_mp3_length(path, sound)
        file_rate = sound.samplerate
        first = round(start * file_rate)
        last = sound.frames if end is None else min(round(end * file_rate), sound.frames)
        if not 0 <= first < last:
            raise AudioError(path, f"no audio from {start:g} s on, in a file of {sound.frames / file_rate:.2f} s")
        lead_in = min(first, _MP3_LEAD_IN_SECONDS * file_rate) if sound.format == "MP3" else 0
        if first > lead_in:
            sound.seek(first - lead_in)
        channels = _read(sound, lead_in + last - first)[lead_in:]
        if len(channels) < max(1, last - first - _slack_frames(sound)):
            raise AudioError(path, _CUT_OFF)
    _require_finite(path, channels)
    # Float files may hold any scale, and clipping them would destroy the speech.
    samples = _mix_down(channels / max(1.0, channels.max(), -channels.min()))
    if file_rate != rate:
        samples = np.clip(soxr.resample(samples, file_rate, rate), -1.0, 1.0)
    return samples


def _read(sound: soundfile.SoundFile, frames: int) -> NDArray[np.float32]:
    if sound.subtype == "PCM_16":  # libsndfile's own conversion takes three times as long
        return sound.read(frames, dtype="int16", always_2d=True) * np.float32(2**-15)
    return sound.read(frames, dtype="float32", always_2d=True)


def measure_audio(path: str | Path) -> tuple[int, int]:
    """The number of frames and the sample rate of a whole file, decoding as little of it as possible."""
    with _open_whole(path) as sound:
        if sound.subtype in ("FLOAT", "DOUBLE"):
            for block in sound.blocks(1 << 20, dtype="float32"):
                _require_finite(path, block)
        elif sound.subtype == "MPEG_LAYER_III":
            _require_stated_mp3_length(path, sound)
        elif sound.format == "FLAC" and not _reaches_its_end(sound):
            raise AudioError(path, _CUT_OFF)
        return sound.frames, sound.samplerate


def file_digest(path: str | Path) -> str:
    """Tells versions of a file apart, several times faster than a cryptographic hash."""
    digest = xxhash.xxh3_128()
    with open(path, "rb", buffering=0) as file:
        while piece := file.read(1 << 18):
            digest.update(piece)
    return digest.hexdigest()


@contextmanager
def _open_whole(path: str | Path) -> Iterator[soundfile.SoundFile]:
    try:
        # libsndfile's own message for a missing or forbidden file is only "System error".
        with open(path, "rb") as file:
            header = file.read(1024)
        if not header:
            raise AudioError(path, "the file is empty")
        if Path(path).suffix.lower() == ".raw":
            raise AudioError(path, "raw audio doesn't state its sample rate; convert it to WAV")
        with soundfile.SoundFile(os.fsencode(path)) as sound:
            if is_cut_off(sound, header):
                raise AudioError(path, _CUT_OFF)
            if not sound.frames:
                raise AudioError(path, "the recording is empty")
            yield sound
    except OSError as error:
        raise AudioError(path, f"the file can't be opened ({error.strerror})") from None
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".")
        raise AudioError(path, f"unreadable audio ({cause}); {_CONVERT}") from None


def _require_stated_mp3_length(path: str | Path, sound: soundfile.SoundFile) -> None:
    held = count_mp3_samples(path, sound.samplerate)
    if held < sound.frames - _slack_frames(sound):
        raise AudioError(path, f"the MP3 is cut off, or misstates its length; {_CONVERT}")
    # Without a length tag, libsndfile guesses from the first frame's bit rate, and stops reading there.
    if held > sound.frames + 2 * _slack_frames(sound):
        raise AudioError(path, f"the MP3 misstates its length; {_CONVERT}")


def _reaches_its_end(sound: soundfile.SoundFile) -> bool:
    try:
        sound.seek(sound.frames - 1)
        return len(sound.read(1)) == 1
    except soundfile.LibsndfileError:
        return False


def _slack_frames(sound: soundfile.SoundFile) -> int:
    return round(_MP3_SLACK_SECONDS * sound.samplerate) + sound.frames // 200 if sound.format == "MP3" else 0


def _require_finite(path: str | Path, samples: NDArray[np.float32]) -> None:
    if not np.isfinite(samples).all():
        raise AudioError(path, "some samples are not numbers; export the recording again")


def _mix_down(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    if channels.shape[1] == 1:
        return channels[:, 0]
    mixed = channels.mean(axis=1)
    powers = np.square(channels).mean(axis=0)
    # A microphone wired in opposite phase would cancel its twin.
    if np.square(mixed).mean() < 0.1 * powers.mean():
        return np.ascontiguousarray(channels[:, powers.argmax()])
    return mixed
