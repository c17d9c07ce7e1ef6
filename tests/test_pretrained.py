"""The Whisper front end, against the library's own forward pass and planted truths."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from speakertree.corpus.audio import read_audio
from speakertree.errors import UserError
from speakertree.frontend.speech import Speech
from speakertree.pipeline.config import DEMO
from speakertree.pretrained.encoder import Activations, Projection, Tap
from speakertree.pretrained.hub import Pretrained
from speakertree.ragged import offsets_of


@pytest.fixture(scope="module")
def tiny():
    pytest.importorskip("torch")
    return Pretrained.named("openai/whisper-tiny")


@pytest.fixture(scope="module")
def samples():
    return read_audio(DEMO / pd.read_csv(DEMO / "corpus.csv")["audio"][0], 16000)


def test_the_layers_are_close_to_those_of_thirty_padded_seconds(tiny, samples):
    import torch

    from speakertree.pretrained.network import load

    clip = samples[:48000] / (2 * np.abs(samples[:48000]).max())
    network, extractor = load(tiny)
    spectra = extractor(clip, sampling_rate=16000, return_tensors="pt").input_features.to(network.device, network.dtype)
    with torch.inference_mode():
        theirs = network.get_encoder()(spectra, output_hidden_states=True).hidden_states[3][0, :150].float().cpu()
    theirs = torch.nn.functional.rms_norm(theirs, theirs.shape[1:]).numpy()
    ours = Tap(tiny, [3]).activations({"clip": clip}, 16000).rows[:150]
    assert np.mean([np.corrcoef(a, b)[0, 1] for a, b in zip(ours.T, theirs.T, strict=True)]) > 0.95


def test_a_clip_is_the_same_alone_in_a_batch_and_at_any_level(tiny, samples):
    audio = {"a": samples[:17000], "tiny": samples[:10], "b": samples[20000:38000], "long": np.resize(samples, 500_000)}
    together = Tap(tiny, [1, 4]).activations(audio, 16000)
    assert np.diff(together.offsets).tolist() == [75, 25, 75, 1575]
    alone = Tap(tiny, [1, 4]).activations({"b": audio["b"] / 64}, 16000)
    np.testing.assert_allclose(alone.rows, together.rows[100:175], atol=0.02)
    assert Tap(tiny, [1, 4]).activations({}, 16000).rows.shape == (0, together.rows.shape[1])


def test_rows_are_interpolated_to_the_times_of_the_frames():
    milliseconds = np.r_[np.arange(25), np.arange(50)][:, None] * 20.0
    activations = Activations(["other", "own"], milliseconds, offsets_of([25, 50]))
    speech = Speech(["own"], np.zeros((90, 13), np.float32), np.ones(90, bool), offsets_of(90))
    extended = Projection(np.eye(1), np.zeros(1), np.eye(1)).extend(speech, activations)
    np.testing.assert_allclose(extended.frames[:, 13], 10 * np.arange(90) + 12.5)


def test_the_projection_finds_classes_that_no_linear_map_separates():
    pytest.importorskip("torch")
    from sklearn.neighbors import NearestCentroid

    from speakertree.pretrained.learning import learn_projection

    rng = np.random.default_rng(0)
    signs = rng.integers(2, size=(30000, 2))
    rows = (np.repeat(2 * signs - 1, 8, axis=1) + rng.normal(5, 0.5, (30000, 16))).astype(np.float16)
    labels = signs[:, 0] ^ signs[:, 1]
    first, second = (learn_projection(rows[500:], labels[500:], np.ones(29500, bool), 4, seed=1) for _ in range(2))
    assert NearestCentroid().fit(first(rows[500:]), labels[500:]).score(first(rows[:500]), labels[:500]) > 0.98
    assert (first.second == second.second).all()


@pytest.mark.parametrize(
    ("written", "language", "said"),
    [
        ("7962.", "en", "seven nine six two"),
        ("7-9-6, 0", "en", "seven nine six zero"),
        ("It cost 1,200 in 1984.", "en", "it cost one thousand two hundred in nineteen eighty four"),
        ("The 21st MP3", "en", "the twenty first mp3"),
        ("21", "en", "twenty-one"),
        ("Room 12", "en", "room 12"),
        ("Tengo 3", "es", "tengo tres"),
        ("٥", "ar", "خمسة"),
        ("5", "haw", "5"),
    ],
)
def test_numerals_are_read_as_the_transcript_reads_them(written, language, said):
    numerals = pytest.importorskip("speakertree.pretrained.numerals")
    assert numerals.spelled_out(written, language, said) == said


def test_a_wrong_numeral_stays_wrong():
    numerals = pytest.importorskip("speakertree.pretrained.numerals")
    assert numerals.spelled_out("I am 45", "en", "i am forty six") == "i am forty five"


def test_stock_gives_the_librarys_transcript_and_walks_through_a_long_clip(tiny, samples):
    from speakertree.pretrained.stock import Stock

    stock, short = Stock(tiny), samples[:24000]
    spectra = stock.extractor(short, sampling_rate=16000, return_tensors="pt").input_features
    tokens = stock.network.generate(spectra.to(stock.network.device, stock.network.dtype), language="es")
    long, ours = stock.transcribe([np.r_[np.zeros(496_000, np.float32), short], short], "es")
    assert ours == stock.tokenizer.decode(tokens[0], skip_special_tokens=True).strip()
    assert long
    with pytest.raises(UserError, match="no language 'Spanish'"):
        stock.transcribe([short], "Spanish")


def test_a_folder_serves_as_a_model_until_its_weights_change(tiny, tmp_path):
    folder = shutil.copytree(tiny.folder(), tmp_path / "copy")
    copy = Pretrained.named(str(folder))
    assert (copy.digest, copy.depth, copy.folder()) == (tiny.digest, 4, folder)
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_bytes(b"other")
    with pytest.raises(UserError, match="no longer holds the weights"):
        copy.folder()
    with pytest.raises(UserError, match="not a Whisper model"):
        Pretrained.named(str(tmp_path))
    with pytest.raises(UserError, match="no folder"):
        Pretrained.named(str(tmp_path / "absent"))


@pytest.mark.parametrize(
    ("preamble", "remedy"),
    [
        ("sys.modules['torch'] = None", 'pip install ".[whisper]"'),
        ("os.environ['HF_HUB_OFFLINE'] = '1'", "hf download"),
    ],
)
def test_without_the_extra_or_the_model_one_line_says_what_to_do(tmp_path, preamble, remedy):
    if "HF" in preamble:
        pytest.importorskip("torch")
    (config := tmp_path / "config.yaml").write_text("frontend: absent/whisper")
    program = f"import os, sys; {preamble}; from speakertree.cli import main; main()"
    command = [sys.executable, "-c", program, "check", DEMO / "corpus.csv", "--configfile", config]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    (line,) = done.stderr.strip().splitlines()
    assert remedy in line
