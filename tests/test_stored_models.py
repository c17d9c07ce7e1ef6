"""Files written by each released format version, from five words of the synthetic demo, must keep working."""

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from speakertree import api
from speakertree.corpus.audio import read_audio
from speakertree.pipeline.config import DEMO

STORED = Path(__file__).with_name("stored")
SAID = pd.read_csv(DEMO / "corpus.csv").query(
    "speaker == 'target01' and session == 4 and text in ['plato', 'lupa', 'mesa', 'boca', 'gato']"
)


def heard_by(model):
    return [model.transcribe(DEMO / row.audio, row.start, row.end).text for row in SAID.itertuples()]


def test_a_version_1_model_file_transcribes():
    assert heard_by(api.load(STORED / "format-1.model")) == SAID["text"].tolist()


def test_a_version_1_run_enrols(tmp_path):
    SAID.assign(audio=[DEMO / name for name in SAID["audio"]]).to_csv(tmp_path / "own.csv", index=False)
    model = api.enrol(STORED / "format-1-run", tmp_path / "own.csv")
    assert model.about["path"]
    assert heard_by(model) == SAID["text"].tolist()


def test_a_long_recording_of_list_words_loses_none_however_short_its_pauses(tmp_path):
    clips = [read_audio(DEMO / row.audio, 16000, row.start, row.end) for row in SAID.itertuples()]
    soundfile.write(tmp_path / "long.wav", np.concatenate(12 * clips), 16000)
    transcript = api.load(STORED / "format-1.model").transcribe(tmp_path / "long.wav")
    assert transcript.text.split() == 12 * SAID["text"].tolist()
