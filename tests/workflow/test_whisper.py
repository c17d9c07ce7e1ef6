"""The whole path with whisper-tiny."""

import pytest

from speakertree import api
from speakertree.report.counting import count_errors

pytest.importorskip("torch")
WHISPER = {"frontend": "openai/whisper-tiny", "studies": ["mllr"], "mllr": {"systems": ["none", "recommended"]}}


@pytest.fixture(scope="module")
def project(untouched, tmp_path_factory):
    project = untouched.copy(tmp_path_factory.mktemp("whisper"))
    project.rows = project.rows.query("speaker != 'target03' and session <= '2'")
    project.config |= WHISPER
    project.run()
    return project


def test_enrol_then_transcribe_gives_the_studys_hypotheses(project):
    study = project.tables()["hypotheses"].query("system == 'recommended'")
    assert count_errors(study)["errors"].mean() < 0.5  # chance is 0.9
    project.rows.query("speaker == 'target02' and session == '1'").to_csv(
        project.folder / "corpus/own.csv", index=False
    )
    api.enrol(project.folder / "results/small", project.folder / "corpus/own.csv").save(project.folder / "voice.model")
    model, own = api.load(project.folder / "voice.model"), study.query("speaker == 'target02'")
    assert model.voice.mixtures.dim == 39 + 40
    heard = [model.transcribe(project.folder / f"corpus/{name}.wav").text for name in own["utterance"]]
    assert heard == own["hypothesis"].tolist()
    assert len(heard) == 10


def test_a_base_brings_its_encoder_and_stock_hears_the_same_utterances(project):
    project.rows.query("speaker == 'target01'").head(3).to_csv(project.folder / "corpus/few.csv", index=False)
    config = {"name": "few", "corpus": "corpus/few.csv", "base": "results/small", "frontend": "mfcc", "lexicon": None}
    project.run(**config, studies=["baseline"])
    heard = project.tables("few")["hypotheses"].pivot(index="utterance", columns="system", values="hypothesis")
    assert (list(heard), len(heard)) == (["stock", "tri"], 3)
    assert (heard != "").all(axis=None)
    assert "openai/whisper-tiny, as it comes" in (project.folder / "results/few/report.html").read_text()


def test_the_encoder_does_not_run_again_for_a_corrected_transcript(project):
    rows = project.rows
    rows.assign(text=rows["text"].mask(rows["role"] == "train", rows["text"].shift(fill_value="lupa"))).to_csv(
        project.folder / "corpus/corrected.csv", index=False
    )
    rules = project.would_run(corpus="corpus/corrected.csv")
    assert "learn_projection" in rules
    assert "run_encoder" not in rules
