"""What users do: run stages, bring awkward corpora, enrol and transcribe."""

import functools
import http.server
import json
import shutil
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
import soundfile
from praatio import textgrid

from speakertree import api
from speakertree.adapt.methods import METHODS
from speakertree.settings import Mllr, Selection


def test_the_default_target_gives_every_row_and_adaptation_helps(finished):
    tables = finished.tables()
    pooled = tables["summary"].query("adaptation_sessions == 'all'").set_index(["study", "system"])["wer"].astype(float)
    assert list(pooled["selection"].index) == Selection().systems
    assert list(pooled["mllr"].index) == Mllr().systems
    assert pooled["mllr", "recommended"] < pooled["mllr", "none"] < 70
    assert len(tables["identification"]) == 9
    assert "results/small/report.html" in finished.output
    assert (finished.folder / "results/small/tree.nwk").read_text().count("'") == 2 * 6


def test_each_stage_is_a_target_of_its_own(finished, fresh):
    assert fresh.would_run("tree") == {"extract_features", "train_speaker_gmms", "build_tree", "tree"}
    finished.run("vad", "features", "speaker_gmms", "folds", "acoustic_model", "baseline", "curve", "alignments")
    results = finished.folder / "results/small"
    assert pd.read_csv(results / "baseline/summary.tsv", sep="\t")["system"].tolist() == ["mono", "tri", "lda", "sat"]
    assert set(pd.read_csv(results / "curve/summary.tsv", sep="\t", dtype=str)["seconds"]) >= {"5", "all"}
    row = finished.rows.iloc[0]
    grid = textgrid.openTextgrid(str(results / f"alignments/textgrids/{row['utterance']}.TextGrid"), False)
    (word,), phones = grid.getTier("words").entries, grid.getTier("phones").entries
    assert (word.label, word.start, word.end) == (row["text"], phones[0].start, phones[-1].end)
    assert f"{row['utterance']} 1 {word.start:.2f}" in (results / "alignments/words.ctm").read_text()


def test_enrol_then_transcribe_gives_the_studys_hypotheses(finished):
    own = finished.rows.query("speaker == 'target02'").sort_values("utterance")
    own.query("session <= '2'").to_csv(finished.folder / "corpus/enrol.csv", index=False)
    enrolled = finished.speakertree("enrol", "results/small", "corpus/enrol.csv", "-o", "voice.model")
    assert all(label in enrolled.stdout for label in ("Path:", "Node:", "seconds", "Method:")), enrolled.stderr
    shutil.move(finished.folder / "results/small/tables", finished.folder / "tables")
    shutil.rmtree(finished.folder / "results")  # the model file needs nothing else
    study = pd.read_csv(finished.folder / "tables/hypotheses.tsv", sep="\t", keep_default_na=False)
    study = study.query("study == 'mllr' and system == 'recommended' and speaker == 'target02'")
    expected = {f"corpus/{row.utterance}.wav": row.hypothesis for row in study.itertuples()}
    lines = finished.speakertree("transcribe", "voice.model", *expected).stdout.splitlines()
    assert dict(line.split("\t") for line in lines) == expected
    assert len(expected) == 20


def test_a_long_recording_is_cut_at_pauses_and_words_can_be_swapped(finished):
    rows = finished.rows.query("role == 'train'").head(10)
    clips = [soundfile.read(finished.folder / "corpus" / name)[0] for name in rows["audio"]]
    pause = np.std(clips[0][:800]) * np.random.default_rng(0).standard_normal(16000)
    soundfile.write(
        finished.folder / "long.wav", np.concatenate([part for clip in clips for part in (clip, pause)]), 16000
    )
    heard = json.loads(finished.speakertree("transcribe", "results/small", "long.wav", "--format", "json").stdout)
    assert len(heard["words"]) == 10
    assert sum(word["word"] == text for word, text in zip(heard["words"], rows["text"], strict=True)) >= 8
    starts = np.cumsum([0, *(len(clip) / 16000 + 1 for clip in clips[:-1])])
    np.testing.assert_allclose([word["start"] for word in heard["words"]], starts + 0.2, atol=0.35)

    (finished.folder / "words.txt").write_text("Plato\r\n\r\nlupa\r\n")
    arguments = "transcribe", "results/small", "long.wav", "--words", "words.txt", "--format", "textgrid"
    assert set(finished.speakertree(*arguments).stdout.split()[1:]) <= {"plato", "lupa"}
    assert len(textgrid.openTextgrid(str(finished.folder / "long.TextGrid"), False).getTier("words").entries) >= 10
    assert "would be overwritten" in finished.speakertree(*arguments).stderr


def test_silence_gives_the_unadapted_model_and_speech_without_words_still_adapts(finished):
    results = finished.folder / "results/small"
    soundfile.write(finished.folder / "silence.wav", np.zeros(16000), 16000)
    silent, stock = api.enrol(results, finished.folder / "silence.wav"), api.load(results)
    assert "unadapted" in silent.about["method"]
    assert (silent.voice.mixtures.means == stock.voice.mixtures.means).all()
    (finished.folder / "bare").mkdir()
    for file in (finished.folder / "corpus").glob("target01-1-*.wav"):
        shutil.copy(file, finished.folder / "bare")
    guessed = api.enrol(results, finished.folder / "bare")
    assert (guessed.about["transcribed"], guessed.about["utterances"]) == (0, 10)
    assert np.isfinite(guessed.voice.mixtures.packed).all()
    assert (guessed.voice.mixtures.means != stock.voice.mixtures.means).any()


@pytest.mark.parametrize("text", ["", "plato", "unpronounceable"])
def test_every_method_copes_with_a_single_word(finished, text):
    shutil.copy(finished.folder / "corpus" / finished.rows["audio"].iloc[-1], finished.folder / "one.wav")
    (finished.folder / "one.csv").write_text(f"audio,text\none.wav,{text}\n")
    for method in [*METHODS, "auto-32", "phonetic-2"]:
        model = api.enrol(finished.folder / "results/small", finished.folder / "one.csv", method)
        assert np.isfinite(model.voice.mixtures.packed).all()
        assert len(model.transcribe(finished.folder / "one.wav").words) == 1


def test_a_damaged_or_newer_model_file_is_refused(finished):
    model = finished.folder / "voice.model"
    api.load(finished.folder / "results/small").save(model)
    whole = model.read_bytes()
    with zipfile.ZipFile(model) as archive:
        header = np.load(archive.open("header.npy")).tobytes().replace(b'"format": 1', b'"format": 9')
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + bytes(500) + whole[middle + 500 :], b"text"):
        model.write_bytes(damaged)
        assert "is damaged" in finished.speakertree("transcribe", model, "x.wav").stderr
    with model.open("wb") as file:
        np.savez(file, header=np.frombuffer(header, np.uint8))
    assert "format version 9" in finished.speakertree("transcribe", model, "x.wav").stderr


def test_a_finished_run_serves_as_the_base_of_another(finished):
    finished.rows.query("role == 'target'").drop(columns="role").to_csv(finished.folder / "corpus/new.csv", index=False)
    output = finished.run(name="new", corpus="corpus/new.csv", base="results/small", lexicon=None)
    assert "train_system" not in output
    pd.testing.assert_frame_equal(finished.tables("new")["hypotheses"], finished.tables()["hypotheses"])


def test_three_speakers_without_roles_or_lexicon_take_turns_and_bad_files_are_listed(fresh):
    rows = fresh.rows.query("role == 'target'").drop(columns="role")
    rows["speaker"] = rows["speaker"].map({"target01": "007", "target02": "NA", "target03": "<b>José $(id)"})
    fresh.rows = rows
    broken, silent, short = (fresh.folder / "corpus" / name for name in rows["audio"].iloc[[30, 31, 32]])
    broken.write_bytes(b"not audio")
    soundfile.write(silent, np.zeros(8000), 16000)
    rows.loc[rows["audio"] == short.name, "text"] = "una frase demasiado larga para un sonido tan corto como este"
    fresh.rows = rows
    checked = fresh.speakertree("check", "corpus/corpus.csv").stdout
    assert broken.name in checked
    assert "no speech was detected" in checked

    fresh.run(lexicon=None, studies=["mllr"], acoustic_model={"system": "mono"})
    tables = fresh.tables()
    assert set(tables["excluded"]["utterance"]) == {broken.stem, silent.stem, short.stem}
    hypotheses = tables["hypotheses"].query("system == 'none'").set_index("utterance")
    assert set(hypotheses["speaker"]) == set(rows["speaker"])
    assert hypotheses.loc[silent.stem, "hypothesis"] == ""
    assert broken.stem not in hypotheses.index
    page = (fresh.folder / "results/small/report.html").read_text()
    assert "phonetic MLLR rows are left out" in page
    assert "<b>José" not in page


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"lexcon": "x"}, "Did you mean 'lexicon'?"),
        ({"adaptation": {"tau": -1}}, "adaptation.tau is -1"),
        ({"mllr": {"systems": ["globl"]}}, "Did you mean 'global'?"),
        ({"corpus": "absent.csv"}, "absent.csv"),
        ({"lm": "other.txt"}, "share only 0"),
    ],
)
def test_mistakes_stop_the_run_with_one_message(fresh, config, message):
    (fresh.folder / "other.txt").write_text("yes\nno\n")
    output = fresh.run(succeeds=False, **config)
    assert message in output
    assert "Traceback" not in output
    assert not list(fresh.folder.glob("results/cache/*/*/"))


def test_a_recipe_downloads_its_corpus(fresh, tmp_path_factory):
    served = tmp_path_factory.mktemp("served")
    for row in fresh.rows.itertuples():
        (served / "all" / row.speaker).mkdir(parents=True, exist_ok=True)
        shutil.copy(fresh.folder / "corpus" / row.audio, served / "all" / row.speaker)
        (served / "all" / row.speaker / row.audio).with_suffix(".txt").write_text(row.text)
    shutil.make_archive(served / "corpus", "gztar", served, "all")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        download = {"url": f"http://127.0.0.1:{server.server_port}/corpus.tar.gz", "folder": "all"}
        fresh.run("features", corpus=None, download=download)
        server.shutdown()
    assert pd.read_csv(fresh.folder / "results/small/features.tsv", sep="\t")["utterances"].sum() == len(fresh.rows)
    assert "Nothing to be done" in fresh.run("features", corpus=None, download=download)


def test_the_workflow_serves_as_a_module(fresh, checkout_copy):
    (checkout_copy / "outer").mkdir()
    (checkout_copy / "outer/Snakefile").write_text(
        "from speakertree.pipeline.sources import workflow_root\n"
        "module speakertree:\n"
        '    snakefile: str(workflow_root() / "Snakefile")\n'
        "    config: config\n"
        "use rule * from speakertree as speech_*\n"
    )
    fresh.run("speech_vad", root=checkout_copy / "outer")
    assert (fresh.folder / "results/small/vad.tsv").read_text().count("\n") > len(fresh.rows)
