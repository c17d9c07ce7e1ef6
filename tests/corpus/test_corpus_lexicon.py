import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakertree.corpus.lexicon import read_lexicon
from speakertree.errors import UserError


def test_cmudict_style(write):
    text = ";;; header\r\nA  AH0\r\nA(2)  EY1\r\nA(3) AH1\r\nd'Arc\tD AA1 R K # foreign\r\n<unk> SPN\r\n!SIL SIL\r\n"
    assert read_lexicon(write("a.dict", text)) == {
        "a": [(("AH",), 1.0), (("EY",), 1.0)],
        "d'arc": [(("D", "AA", "R", "K"), 1.0)],
    }


def test_probabilities_and_silence_columns(write):
    text = "a 1 x\na 0,25 y\nb\t0.5\t0.1\t1.2\t0.9\tz z\nœufs 2 z\n"
    assert read_lexicon(write("a.dict", text)) == {
        "a": [(("x",), 1.0), (("y",), 0.25)],
        "b": [(("z", "z"), 0.5)],
        "œufs": [(("2", "z"), 1.0)],
    }


def test_tones_and_case_are_kept(write):
    lexicon = read_lexicon(write("a.dict", "妈 m a1\n马 m a3\n猫 M AO1\n"))
    assert [variants[0][0] for variants in lexicon.values()] == [("m", "a1"), ("m", "a3"), ("M", "AO1")]


def test_every_bad_line_is_reported(write):
    with pytest.raises(UserError, match=r"(?s)line 2: 'b' has no phones.*line 3: the probability 1.5.*line 4"):
        read_lexicon(write("a.dict", "a AH\nb\nc 1.5 K\nd 0.5\n"))
    with pytest.raises(UserError, match="no pronunciations"):
        read_lexicon(write("a.dict", ";;; nothing\n"))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    entries=st.dictionaries(
        st.text("abñж", min_size=1), st.lists(st.sampled_from(["AH", "tʃ", "a1", "@"]), min_size=1), min_size=1
    ),
    gap=st.sampled_from([" ", "\t", "   ", " \t", "\u00a0"]),
    phone_gap=st.sampled_from([" ", "  "]),
)
def test_spacing_never_matters(tmp_path_factory, entries, gap, phone_gap):
    path = tmp_path_factory.getbasetemp() / "spacing.dict"
    path.write_text("\n".join(word.upper() + gap + phone_gap.join(phones) for word, phones in entries.items()), "utf-8")
    assert read_lexicon(path) == {word: [(tuple(phones), 1.0)] for word, phones in entries.items()}
