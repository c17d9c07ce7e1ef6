import pytest

from speakertree.corpus.text import normalise
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.pipeline.inputs import is_short_list


@pytest.mark.parametrize(("word", "letters"), [("It’s", 3), ("Cafe\u0301", 4), ("سلام", 4), ("नमस्ते", 6), ("한글", 6)])
def test_letters_of_any_script_are_units(word, letters):
    ((units, cost),) = Pronouncer.from_words([normalise(word)], "letters").pronounce(normalise(word))
    assert (len(units), cost) == (letters, 0)


def test_letters_spell_new_words_and_whole_word_models_do_not():
    letters, words = (Pronouncer.from_words(["on", "top"], kind) for kind in ("letters", "words"))
    assert ["not" in letters, "nap" in letters, "not" in words, "top" in words] == [True, False, False, True]
    assert not set(words.pronounce("on")[0][0]) & set(words.pronounce("top")[0][0])


def test_a_list_is_told_from_free_text():
    assert is_short_list(["yes", "no", "zoom in"] * 10 + ["stop"])
    assert not is_short_list(["yes", "no"] * 10 + [f"sentence {n}" for n in range(5)])
    assert not is_short_list([])
