import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid

from speakertree.corpus.layouts.listing import parse_span
from speakertree.corpus.load import load_recordings
from speakertree.corpus.manifest import Cast
from speakertree.corpus.settings import Reading
from speakertree.errors import UserError


def said(corpus):
    return [(u.id, u.speaker, u.text) for u in corpus.utterances]


def test_table_from_another_computer(load, record, write):
    files = [record(name, 2) for name in ("rec/Jose\u0301/take 1.WAV", "rec/b.flac", "rec/c.wav")]
    table = write(
        "a.csv",
        "File name;Speaker ID;Transcript;Start;End;Age;Notes\n"
        "rec\\José\\take 1.wav;José;¡Hola!;0,5;0:01,25;7;tired\n"
        "C:\\Users\\me\\rec\\b.flac;José;[cough];NA;NA;;fine\n"
        "rec/c;NA;adiós;1;;30;\n",
    )
    corpus = load(table)
    assert said(corpus) == [
        ("José-b", "José", None),
        ("José-take 1-00000500", "José", "hola"),
        ("NA-c-00001000", "NA", "adiós"),
    ]
    assert [(u.audio, u.start, u.end, u.seconds) for u in corpus.utterances] == [
        (str(files[1]), 0, None, 2),
        (str(files[0]), 0.5, 1.25, 0.75),
        (str(files[2]), 1, None, 1),
    ]
    assert corpus.speakers == {"José": {"age": "7"}, "NA": {"age": "30"}}
    assert corpus.utterances[0].origin == f"{table}, line 3"
    assert load(table.parent) == corpus


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(milliseconds=st.integers(0, 10_000_000), mark=st.sampled_from(".,"))
def test_every_spelling_of_a_time_agrees(milliseconds, mark):
    seconds, fraction = divmod(milliseconds, 1000)
    clock = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    for whole in (seconds, f"{seconds // 60}:{seconds % 60:02}", clock):
        assert parse_span(f"{whole}{mark}{fraction:03}", "", "") == (pytest.approx(milliseconds / 1000), None)


@pytest.fixture
def kaldi(record, write, tmp_path):
    record("wav/long one.wav", 3)
    record("wav/b.wav")
    files = {
        "train/wav.scp": "r1\twav/long one.wav\r\n",
        "train/segments": "u1 r1 0.5 1.0\nu2 r1 2 -1\n",
        "train/utt2spk": "u1 007\nu2 007\n",
        "train/text": "u1 YES\nu2\n",
        "train/spk2age": "007 9\n",
        "train/spk2gender": "007 f\n",
        "train_1k/wav.scp": "r1 wav/long one.wav\n",
        "test/wav.scp": "v1 wav/b.wav\n",
        "test/utt2spk": "v1 b\nv2 b\n",
        "test/text": "v1 NO\nv2 LOST\n",
    }
    for name, text in files.items():
        write(f"data/{name}", text)
    return tmp_path


def test_kaldi(load, kaldi):
    corpus = load(kaldi)
    assert said(corpus) == [("u1", "007", "yes"), ("u2", "007", None), ("v1", "b", "no")]
    assert [u.seconds for u in corpus.utterances] == [0.5, 1.0, 0.1]
    assert corpus.speakers["007"] == {"age": "9", "gender": "f", "part": "train"}
    assert corpus.casts == [Cast(("007",), ("007",), ("b",))]
    assert [item.utterance for item in corpus.excluded] == ["v2"]
    assert "train_1k was not read" in corpus.notes[0]
    assert load([str(kaldi / "data/test"), str(kaldi / "data/train")]).casts == corpus.casts


def test_kaldi_commands_are_refused_along_with_other_faults(load, kaldi, write):
    write("data/test/wav.scp", "v1 flac -cd b.flac |\n")
    write("data/train/segments", "u1 r9 0 1\nu2 r1 0 1\nu2 r1 1 2\nu3 r1 0 1\n")
    with pytest.raises(UserError) as error:
        load(kaldi)
    for message in (
        "line 1: this is a command",
        "'r9' is unknown",
        "line 3: the ID 'u2' repeats",
        "'u3' has no speaker",
    ):
        assert message in str(error.value)


def test_sphinx(load, record, write, tmp_path):
    record("wav/set/ann/a1.wav")
    record("wav/set/bob/b1.flac")
    write("etc/my_train.fileids", "set/ann/a1\n")
    write("etc/my_train.transcription", "<s> A(2) ++UM++ B </s> (a1)\n")
    write("etc/my_test.fileids", "set/bob/b1\n")
    write("etc/my_test.transcription", "C (b1)\n")
    lexicon, lm = write("etc/my.dic", ""), write("etc/my.ug.lm", "")
    corpus = load(tmp_path)
    assert said(corpus) == [("a1", "ann", "a b"), ("b1", "bob", "c")]
    assert (corpus.casts, corpus.lexicon, corpus.lm) == ([Cast(("ann",), ("ann",), ("bob",))], lexicon, lm)


@pytest.mark.parametrize("folder", ["", "LibriSpeech", "LibriSpeech/train-clean-5"])
def test_librispeech(load, record, write, tmp_path, folder):
    write("LibriSpeech/SPEAKERS.TXT", "; comment\n19   | F | train-clean-100 | 25.19 | A |B|\n")
    for speaker in ("19", "32"):
        record(f"LibriSpeech/train-clean-5/{speaker}/1/{speaker}-1-0000.flac")
        write(f"LibriSpeech/train-clean-5/{speaker}/1/{speaker}-1.trans.txt", f"{speaker}-1-0000 CHAPTER ONE\n")
    corpus = load(tmp_path / folder, {"target": [19]})
    assert said(corpus) == [("19-1-0000", "19", "chapter one"), ("32-1-0000", "32", "chapter one")]
    assert corpus.speakers["19"] == {"gender": "f", "part": "train-clean-5"}
    assert corpus.casts == [Cast(("32",), ("32",), ("19",))]


def test_speaker_folders(load, record, write, tmp_path):
    for name in ("ann/day 1/a.wav", "ann/day 2/a.wav", "bob/a.wav", "bob/b.wav", "bob/c.wav"):
        record(name)
    write("ann/day 1/a.txt", "\ufeffOne,\r\ntwo.\r\n")
    write("ann/day 2/A.LAB", "0 5000 three\n5000 8000 four\n")
    write("bob/a.wav.txt", "1 2 go")
    write("bob/c.txt", "0 0 seven")
    write("bob/._a.wav", "resource fork")
    write("speakers.csv", "speaker,role,sex\nann,target,f\n")
    (tmp_path / "bob/again").symlink_to(tmp_path)
    corpus = load(tmp_path)
    assert [(u.id, u.session, u.text) for u in corpus.utterances] == [
        ("ann-day 1-a", "day 1", "one two"),
        ("ann-day 2-a", "day 2", "three four"),
        ("bob-a", "", "1 2 go"),
        ("bob-b", "", None),
        ("bob-c", "", "0 0 seven"),
    ]
    assert (corpus.casts[0].target, corpus.speakers["ann"], corpus.excluded) == (("ann",), {"gender": "f"}, [])


def test_train_and_test_folders_are_not_speakers(load, record, write, tmp_path):
    for name in ("Train/ann/a", "test/bob/a"):
        record(f"{name}.wav")
        write(f"{name}.txt", "yes")
    assert load(tmp_path).casts == [Cast(("ann",), ("ann",), ("bob",))]


def test_paths_that_are_no_corpus(load, write, tmp_path):
    paths = {tmp_path / "gone": "no such file", write("a.zip", ""): "Unpack it", tmp_path: "no recordings were found"}
    for path, message in paths.items():
        with pytest.raises(UserError, match=message):
            load(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
def test_a_file_name_that_is_not_utf8(load, write, tmp_path):
    write("Jos\udce9/a.wav", "")
    with pytest.raises(UserError, match="name is not UTF-8"):
        load(tmp_path)


@pytest.mark.parametrize("style", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_chosen_tier_of_a_textgrid_is_read(record, write, tmp_path, style, encoding):
    audio = record("a.wav", 4)
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("Child", [(0.5, 1, "niño"), (3, 4, 'a "cat"')], 0, 4))
    grid.addTier(textgrid.IntervalTier("therapist", [(1, 2, "say cat")], 0, 4))
    grid.save(str(tmp_path / "a.TextGrid"), style, includeBlankSpaces=True)
    write("a.TextGrid", (tmp_path / "a.TextGrid").read_text("utf-8").replace("\n", "\r\n"), encoding)

    utterances, _ = load_recordings(audio, Reading(tiers="child"))
    assert [(u.start, u.end, u.text) for u in utterances] == [(0.5, 1, "niño"), (3, 4, "a cat")]
    for tiers in (None, ["mother"]):
        with pytest.raises(UserError, match="tiers: 'Child', 'therapist'"):
            load_recordings(audio, Reading(tiers=tiers))


@pytest.mark.parametrize("folder", ["", "dataset"])
def test_pattern(load, record, tmp_path, folder):
    for name in ("zoom in/01_NO_1.wav", "up/01_NO_1.WAV", "up/02_NO_2.wav", "up/noise.wav"):
        record(f"dataset/{name}")
    corpus = load(tmp_path / folder, pattern="{text}/{speaker}_NO_{session}.wav")
    assert [(u.speaker, u.session, u.text) for u in corpus.utterances] == [
        ("01", "1", "up"),
        ("01", "1", "zoom in"),
        ("02", "2", "up"),
    ]
    assert [item.utterance for item in corpus.excluded] == ["noise"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (None, "no recording has a transcript"),
        ("{text}.wav", "needs a {speaker} field"),
        ("{speaker}-{text}.wav", "Compare it with 'ann/a.wav'"),
        ("{speaker/{text}.wav", "broken field"),
    ],
)
def test_a_folder_that_cannot_be_understood(load, record, tmp_path, pattern, message):
    record("ann/a.wav")
    with pytest.raises(UserError, match=message):
        load(tmp_path, pattern=pattern)


def test_one_speakers_recordings_need_no_speaker_or_text(record, write, tmp_path):
    audio = record("ann/monday/a.wav")
    for path in (audio, tmp_path / "ann", write("list.csv", "audio\nann/monday/a.wav\n")):
        (utterance,), excluded = load_recordings(path, Reading())
        assert (utterance.audio, utterance.text, excluded) == (str(audio), None, [])
    with pytest.raises(UserError, match="2 speakers are named"):
        load_recordings(write("list.csv", f"audio,speaker\n{audio},a\n{audio},b\n"), Reading())
