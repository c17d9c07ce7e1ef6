import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakertree.corpus.text import normalise, numbered_lines, read_text
from speakertree.errors import UserError

AWKWARD = st.text(st.characters(codec="utf-8") | st.sampled_from("aIİΣ'’´-_·[]<>+ \u0301\u0307\u00ad\u200dŉ"))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("Hello,  WORLD!", "hello world"),
        ("It’s ‘fine’, isn´t it", "it's fine isn't it"),
        ("¿Que\u0301\u00a0tal?", "qué tal"),
        ("well-known -- yes—no, sh- shoe", "well-known yes no sh shoe"),
        ("<s> a [door slams] b ++UM++ {laugh} <unk> </s>", "a b"),
        ("ﬁve\u00adfold ＡＢ\u3000c", "fivefold ab c"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("\u200fمَرحـبا، بك", "مَرحبا بك"),
        ("你好，世界。", "你好 世界"),
        ("İZMİR ΟΔΟΣ Straße", "izmir οδος straße"),
        ("...", ""),
    ],
)
def test_normalise(written, words):
    assert normalise(written) == words


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(AWKWARD)
def test_normalise_is_idempotent_and_blind_to_composition(text):
    words = normalise(text)
    assert normalise(words) == words == " ".join(words.split())
    assert normalise(unicodedata.normalize("NFD", text)) == words
    assert [normalise(word) for word in words.split()] == words.split()


def test_lines_keep_their_numbers_whatever_ends_them(write):
    assert list(numbered_lines(write("a.txt", "\ufeffone\r\n\r\n two \rthree"))) == [
        (1, "one"),
        (3, "two"),
        (4, "three"),
    ]


@pytest.mark.parametrize(("encoding", "where"), [("cp1252", "line 2"), ("utf-16", "line 1"), ("utf-16-le", "a.txt")])
def test_other_encodings_are_refused_with_a_remedy(write, encoding, where):
    with pytest.raises(UserError, match=f"{where}.*Save it as UTF-8"):
        read_text(write("a.txt", "uno\nniño", encoding))
