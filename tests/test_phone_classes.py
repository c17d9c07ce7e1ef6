from collections import Counter
from pathlib import Path

import pytest

from speakertree.adapt.phone_classes import class_sets, shipped_set_for
from speakertree.errors import UserError

SHIPPED = Path(__file__).parents[1] / "config" / "phone_classes"
HEADER = "phone,class,lips,tongue\n"
ARPABET = "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
CZECH = "a á e é i í o ó u ú au eu ou l r j m n nn ng mv f v s z ss zz ch h rr rrr p b t d tt dd k g c dz cc dzz"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "classes.csv").write_bytes(text.encode())
        return tmp_path / "classes.csv"

    return save


def test_the_czech_set_is_the_papers():
    sets = class_sets(SHIPPED / "czech.tsv", CZECH.split())
    sizes = Counter(name for (name,) in sets["phonetic-1"].values())
    assert sizes == dict(vowel=10, diphthong=3, liquid=3, nasal=5, fricative=10, plosive=8, affricate=4)
    assert [phone for phone, path in sets["phonetic-2"].items() if path == ("vowel", "rounded")] == list("oóuú")
    assert [phone for phone, path in sets["phonetic-3"].items() if path == ("vowel", "front")] == list("eéií")
    assert sets["phonetic-2"]["au"] == sets["phonetic-3"]["au"] == ("diphthong",)


@pytest.mark.parametrize(
    ("phones", "language"),
    [(ARPABET, "english"), (ARPABET.lower(), "english"), (CZECH, "czech"), ("a o ch rr s", "spanish")],
)
def test_the_closest_shipped_set_is_found(phones, language):
    assert shipped_set_for(SHIPPED, phones.split()) == SHIPPED / f"{language}.tsv"


def test_no_shipped_set_covers_a_mix_of_languages():
    assert shipped_set_for(SHIPPED, ["AA", "á"]) is None


def test_a_spreadsheets_file_is_read(saved):
    path = saved(
        "\ufeffMy classes\r\n Phone ;Class;Lips;Tongue\r\na\u0301;Vowel ;Unrounded;BACK\r\n;;;\r\nNA;nasal\r\n"
    )
    assert class_sets(path, ["á", "NA"]) == {
        "phonetic-1": {"á": ("vowel",), "NA": ("nasal",)},
        "phonetic-2": {"á": ("vowel", "unrounded"), "NA": ("nasal",)},
        "phonetic-3": {"á": ("vowel", "back"), "NA": ("nasal",)},
    }


def test_case_is_ignored_only_where_it_tells_no_phones_apart(saved):
    path = saved(HEADER + "t,plosive\nT,fricative\nd,plosive\nts,affricate\ntS,affricate\n")
    assert class_sets(path, ["t", "T", "D"])["phonetic-1"] == {
        "t": ("plosive",),
        "T": ("fricative",),
        "D": ("plosive",),
    }
    with pytest.raises(UserError, match=r"classes\.csv: no class for the phone\(s\) 'D', 'TS', 'q'\."):
        class_sets(path, ["d", "D", "TS", "q"])


@pytest.mark.parametrize("row", ["b,", ",plosive", "b d,plosive", "p,nasal"])
def test_a_faulty_row_is_refused_by_line(saved, row):
    with pytest.raises(UserError, match=r"classes\.csv, line 3"):
        class_sets(saved(f"{HEADER}p,plosive\n{row}\n"), ["p"])
