import os
import subprocess
import sys
from dataclasses import replace

import pytest

from speakertree.corpus import probe
from speakertree.corpus.check import describe, missing_words
from speakertree.corpus.export import export_kaldi, manifest_table
from speakertree.corpus.groups import assign_groups, rank_sessions
from speakertree.corpus.settings import Source
from speakertree.corpus.tables import write_table
from speakertree.errors import UserError

HEADER = "audio,speaker,text,session,role,start,end,gender\n"


@pytest.fixture
def rows(record):
    return [
        f"{record(f'{speaker}/{take}.wav', 3)},{speaker},yes {word},{take},{role},,,f\n"
        for speaker, role in (("ann", "train"), ("bob", "reference"), ("-cy", "target"))
        for take, word in enumerate(["no", "maybe"])
    ]


def without_origins(corpus):
    return replace(corpus, utterances=[replace(utterance, origin="") for utterance in corpus.utterances])


@pytest.mark.parametrize(
    ("sessions", "groups"),
    [
        ([""] * 8, [0, 0, 1, 1, 2, 2, 3, 3]),
        (["only"] * 5, [0, 0, 1, 2, 3]),
        ([""] * 2, [0, 1]),
        (["b", "a", "b", "b", "b"], [1, 0, 1, 1, 1]),
        ([f"s{number}" for number in range(10, 0, -1)], [3, 3, 2, 2, 2, 1, 1, 0, 0, 0]),
        (["13/01/2024", "02/03/2024", "11.02.2024"], [0, 2, 1]),
        (["1/13/24", "3/2/24", "12/11/23"], [1, 2, 0]),
        (["13-Jan-2024", "March 2, 2024", "11 Feb 2024"], [0, 2, 1]),
    ],
)
def test_groups(sessions, groups):
    ranks = rank_sessions(dict.fromkeys(sessions, ""))
    assert assign_groups([ranks[session] for session in sessions]) == groups


def test_sessions_whose_order_depends_on_the_date_style_are_refused(load, write, rows):
    with pytest.raises(UserError, match=r"line 9: .*'02/01/2024' comes before '01/02/2024'"):
        load(write("a.csv", HEADER + "".join(rows) + "ann/0.wav,dee,a,01/02/2024\nann/1.wav,dee,a,02/01/2024\n"))


def test_row_order_does_not_matter(load, write, rows):
    forward = load(write("a.csv", HEADER + "".join(rows)))
    assert without_origins(load(write("a.csv", HEADER + "".join(reversed(rows))))) == without_origins(forward)


def test_a_little_loss_is_listed_and_a_lot_stops_the_run(load, write, rows, tmp_path):
    table = write("a.csv", HEADER + "".join(rows))
    write("ann/0.wav", "")
    assert [(item.utterance, item.reason) for item in load(table).excluded] == [("ann-0", "the file is empty")]
    (tmp_path / "bob/0.wav").unlink()
    with pytest.raises(UserError, match=r"(?s)2 of 6 utterances.*bob/0.wav: the file is missing"):
        load(table)
    assert len(load(table, max_lost_share=0.5).utterances) == 4


def test_a_large_source_does_not_hide_the_loss_of_a_small_one(load, write, rows):
    own = write("own.csv", "audio,speaker,text\ngone.wav,dee,yes\n")
    with pytest.raises(UserError, match=r"own.csv: 1 of 1"):
        load([str(write("a.csv", HEADER + "".join(rows))), Source(path=str(own), role="target")])


def test_segments_at_the_end_of_a_file(load, write, rows):
    extra = "ann/0.wav,ann,a,,,2,3.2\nann/0.wav,ann,b,,,2.5,9\nann/0.wav,ann,c,,,1,1\n"
    corpus = load(write("a.csv", HEADER + "".join(rows) + extra), max_lost_share=1)
    assert [u.seconds for u in corpus.utterances if u.start] == [1.0]
    assert [item.reason[:20] for item in corpus.excluded] == ["the segment is empty", "the segment runs pas"]


def test_every_problem_is_reported_at_once(load, write, record, rows):
    record("long.wav", 301)
    extra = "ann/0.wav,ann,again\nbob/0.wav,ann,a,,target,1\nann/0.wav,,a\nann/0.wav,dee,a,,boss\n"
    extra += "ann/0.wav,ann,a,,,soon\nann/0.wav,ann,a,,,2,1\nlong.wav,eve,a\n"
    with pytest.raises(UserError) as error:
        load(write("a.csv", HEADER + "".join(rows) + extra))
    for message in (
        "line 8: the utterance 'ann-0' repeats",
        "line 9: speaker 'ann' is a target here, but train in",
        "line 10: no speaker",
        "line 11: 'boss' is not a role",
        "line 12: 'soon' is not a time",
        "line 13: the end, 1, is before the start",
        "line 14: 'eve-long' lasts 301 s",
    ):
        assert message in str(error.value)


def test_the_memo_spares_all_but_changed_files(load, write, rows, tmp_path, monkeypatch):
    table, memo = write("a.csv", HEADER + "".join(rows)), write("memo.json", "{damaged")
    before = load(table, memo=memo)
    opened, digest = [], probe.file_digest
    monkeypatch.setattr(probe, "file_digest", lambda path: opened.append(path) or digest(path))
    assert (load(table, memo=memo), opened) == (before, [])

    changed = tmp_path / "ann/0.wav"
    status = changed.stat()
    while changed.stat().st_ctime_ns == status.st_ctime_ns:  # the file system's clock may be coarse
        changed.write_bytes((tmp_path / "ann/1.wav").read_bytes())
        os.utime(changed, ns=(status.st_atime_ns, status.st_mtime_ns))
    after = load(table, memo=memo)
    assert opened == [str(changed)]
    assert [old.id for old, new in zip(before.utterances, after.utterances, strict=True) if old != new] == ["ann-0"]
    assert "'ann-1' has the same audio as 'ann-0'" in describe(after, None)


@pytest.mark.parametrize("extra", ["", "ann/0.wav,ann,a part,2,,0.5,1.25\n"])
def test_exports_read_back_as_the_same_corpus(load, write, rows, tmp_path, extra):
    corpus = load(write("a.csv", HEADER + "".join(rows) + extra))
    write_table(manifest_table(corpus), tmp_path / "out/manifest.tsv")
    assert without_origins(load(tmp_path / "out/manifest.tsv")) == without_origins(corpus)

    export_kaldi(corpus, tmp_path / "kaldi")
    assert (tmp_path / "kaldi/test/spk2utt").read_text() == "-cy -cy-0 -cy-1\n"
    again = load(tmp_path / "kaldi")
    assert again.casts == corpus.casts
    assert [replace(u, origin="", end=None) for u in again.utterances] == [
        replace(u, origin="", end=None) for u in corpus.utterances
    ]


def test_describe(load, write, rows):
    corpus = load(write("a.csv", HEADER + "".join(rows) + "gone.wav,ann,no\n"))
    lexicon = {"yes": [(("Y",), 1.0)], "no": [(("N",), 1.0)]}
    assert missing_words(corpus, lexicon) == {"maybe": 3}
    text = " ".join(describe(corpus, lexicon).split())
    for part in (
        "ann train 2 2 0.1",
        "reference 2 4 0.2",
        "ann-gone",
        "25.0% of those spoken: - maybe (3x",
        "only 2 of",
    ):
        assert part in text


def test_loading_does_not_import_pandas():
    code = "import sys, speakertree.corpus.load, speakertree.corpus.check; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
