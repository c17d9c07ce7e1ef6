import numpy as np
import pytest
import soundfile

from speakertree.corpus.audio import measure_audio, read_audio
from speakertree.errors import UserError

FORMATS = [
    ("WAV", "PCM_U8"),
    ("WAV", "PCM_16"),
    ("WAVEX", "PCM_24"),
    ("WAV", "FLOAT"),
    ("WAV", "ULAW"),
    ("AIFF", "PCM_16"),
    ("NIST", "PCM_16"),
    ("FLAC", "PCM_16"),
    ("OGG", "VORBIS"),
    ("OGG", "OPUS"),
    ("MP3", "MPEG_LAYER_III"),
]


def sweep(rate, seconds=3):
    time = np.arange(seconds * rate) / rate
    return 0.5 * np.sin(2 * np.pi * (200 + 100 * time) * time)


@pytest.mark.parametrize(("container", "subtype"), FORMATS)
def test_a_segment_is_read_from_a_whole_file_and_a_cut_off_file_is_noticed(tmp_path, container, subtype):
    path = tmp_path / "a.wav"
    soundfile.write(path, sweep(16000), 16000, subtype, format=container)
    assert measure_audio(path) == (48000, 16000)
    samples = read_audio(path, 16000, 1.0, 1.5)
    assert samples.dtype == np.float32
    np.testing.assert_allclose(samples, sweep(16000)[16000:24000], atol=0.06)

    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    for read in (measure_audio, lambda path: read_audio(path, 16000)):
        with pytest.raises(UserError, match=r"cut off|unreadable"):
            read(path)


@pytest.mark.parametrize("rate", [8000, 44100])
@pytest.mark.parametrize(("right", "gain"), [(1, 1), (0, 0.5), (-1, 1)])
def test_stereo_is_mixed_and_resampled(tmp_path, rate, right, gain):
    soundfile.write(tmp_path / "a.wav", np.outer(sweep(rate), [1, right]), rate, "FLOAT")
    np.testing.assert_allclose(
        read_audio(tmp_path / "a.wav", 16000)[200:-200], gain * sweep(16000)[200:-200], atol=1e-3
    )


def test_floats_on_an_integer_scale_are_scaled_not_clipped(tmp_path):
    soundfile.write(tmp_path / "a.wav", [1000.0, -4000.0, 2000.0], 8000, "FLOAT")
    assert read_audio(tmp_path / "a.wav", 8000).tolist() == [0.25, -1.0, 0.5]


def test_a_streamed_header_is_not_a_cut_off_file(record):
    path = record("a.wav")
    content = path.read_bytes()
    path.write_bytes(content[:40] + b"\xff\xff\xff\xff" + content[44:])
    assert measure_audio(path) == (800, 8000)


def test_an_mp3_without_its_length_tag_is_never_read_in_part(tmp_path):
    path = tmp_path / "a.mp3"
    samples = np.concatenate([np.random.default_rng(0).uniform(-0.5, 0.5, 16000), np.zeros(64000)])

    def write_untagged(mode):
        soundfile.write(path, samples, 16000, bitrate_mode=mode, compression_level=0.5)
        path.write_bytes(path.read_bytes().replace(b"Xing", bytes(4), 1).replace(b"Info", bytes(4), 1))

    write_untagged("CONSTANT")
    assert len(read_audio(path, 16000)) == pytest.approx(80000, abs=3000)
    write_untagged("VARIABLE")
    with pytest.raises(UserError, match="misstates its length"):
        read_audio(path, 16000)


def test_each_fault_is_named(tmp_path, write, record):
    soundfile.write(tmp_path / "nothing.wav", [], 8000)
    soundfile.write(tmp_path / "nan.wav", [0.0, np.nan], 8000, "FLOAT")
    write("empty.wav", "")
    write("phone.m4a", "not audio at all")
    reasons = {"nothing.wav": "empty", "nan.wav": "not numbers", "empty.wav": "empty", "phone.m4a": "ffmpeg"}
    for name, reason in (reasons | {"absent.wav": "No such file"}).items():
        for read in (measure_audio, lambda path: read_audio(path, 8000)):
            with pytest.raises(UserError, match=f"{name}: .*{reason}"):
                read(tmp_path / name)
    with pytest.raises(UserError, match="no audio from 5 s"):
        read_audio(record("a.wav"), 8000, start=5)
