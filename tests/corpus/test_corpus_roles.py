import pytest

from speakertree.corpus.manifest import Cast
from speakertree.corpus.roles import cast_speakers
from speakertree.corpus.settings import Roles, Source
from speakertree.errors import UserError

SCHOOL = {
    "01": {"part": "train", "age": "30", "gender": "F"},
    "02": {"part": "train", "age": "9"},
    "03": {"part": "test", "age": "17;11"},
    "04": {"part": "test", "age": "18"},
    "05": {"part": "test", "age": "6,5", "gender": "f"},
}
PARTS = {speaker: "train" if own["part"] == "train" else "target" for speaker, own in SCHOOL.items()}


def cast(speakers, declared=None, seed=0, has_base=False, untranscribed=(), **roles):
    speakers = speakers if isinstance(speakers, dict) else {speaker: {} for speaker in speakers}
    return cast_speakers(speakers, set(speakers) - set(untranscribed), declared or {}, Roles(**roles), seed, has_base)


def test_selectors():
    children = {
        "train": {"part": "train", "min_age": 18},
        "reference": {"part": "train"},
        "target": {"part": "test", "max_age": 17},
    }
    assert cast(SCHOOL, PARTS, **children) == [Cast(("01",), ("01", "02"), ("03", "05"))]
    assert cast(SCHOOL, PARTS, target={"part": "test", "every": 2}) == [Cast(("01", "02"), ("01", "02"), ("03", "05"))]
    assert cast(SCHOOL, target={"where": {"gender": "f"}})[0].target == ("01", "05")
    assert cast(SCHOOL, PARTS, target="02") == [Cast(("01",), ("01",), ("02",))]
    assert cast(SCHOOL, train={"first": 3}) == [Cast(("01", "02", "03"), ("01", "02", "03"), ("04", "05"))]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"target": [3], "train": ["x"]}, "(?s)roles.train.*'x'.*roles.target.*Write '03' in quotes"),
        ({"target": {"part": "eval"}}, "The corpus has part: test, train"),
        ({"target": ["01"], "reference": {"part": "train"}}, "01 would be both"),
        ({"target": {}}, "Nobody with transcribed speech is left to train on"),
    ],
)
def test_impossible_roles(roles, message):
    with pytest.raises(UserError, match=message):
        cast(SCHOOL, PARTS, **roles)


def test_an_age_filter_needs_ages():
    with pytest.raises(UserError, match="2 speakers have none: a, b"):
        cast("ab", target={"max_age": 17})


def test_adding_a_speaker_to_a_seeded_split_moves_nobody():
    names = [f"s{number}" for number in range(200)]
    (whole,) = cast(names)
    assert 25 < len(whole.target) < 55
    assert sorted(whole.train + whole.target) == sorted(names)
    for count in range(30, 200, 17):
        assert set(cast(names[:count])[0].target) == set(whole.target) & set(names[:count])
    assert cast(names, seed=1)[0].target != whole.target


@pytest.mark.parametrize(("speakers", "rotations"), [("ab", 2), ("abc", 3), ("abcdefghijk", 4)])
def test_in_a_small_corpus_everyone_is_a_target_once(speakers, rotations):
    casts = cast(speakers)
    assert len(casts) == rotations
    assert sorted(target for turn in casts for target in turn.target) == list(speakers)
    assert all(sorted(turn.train + turn.target) == list(speakers) and turn.reference == turn.train for turn in casts)


def test_speakers_without_a_role_take_the_one_that_is_missing():
    assert cast("abc", {"a": "target"}) == [Cast(("b", "c"), ("b", "c"), ("a",))]
    assert cast("abc", {"a": "train"}) == [Cast(("a",), ("a",), ("b", "c"))]
    assert cast("abc", {"a": "train"}, untranscribed="b") == [Cast(("a",), ("a", "b"), ("c",))]
    assert cast("ab", has_base=True) == [Cast((), (), ("a", "b"))]


def test_a_sources_role_beats_its_files(load, record, write):
    public = write("public.csv", f"audio,speaker,text,role\n{record('a.wav')},a,yes,target\n")
    record("patient/1.wav")
    patient = write("patient/1.txt", "yes").parent
    corpus = load([Source(path=str(public), role="train"), Source(path=str(patient), role="target")])
    assert corpus.casts == [Cast(("a",), ("a",), ("patient",))]
