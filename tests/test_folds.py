from collections import Counter

from speakertree.study.folds import all_splits, first_half, held_out_in

GROUPS = {f"u{n}": n // 2 for n in range(8)}
LENGTHS = dict.fromkeys(GROUPS, 10.0)


def test_folds_are_the_papers_sets():
    held_out = {fold: [word for word in range(1, 10) if held_out_in(word - 1) == fold] for fold in (1, 2, 3)}
    assert held_out == {1: [3, 6, 9], 2: [2, 5, 8], 3: [1, 4, 7]}


def test_fourteen_splits_test_each_utterance_seven_times_and_never_adapt_on_it():
    trials = all_splits(GROUPS)
    assert Counter(trial.sessions for trial in trials) == {"1": 4, "2": 6, "3": 4}
    assert Counter(name for trial in trials for name in trial.test) == dict.fromkeys(GROUPS, 7)
    assert all(sorted(trial.adapt + trial.test) == list(GROUPS) for trial in trials)
    assert [trial.split for trial in all_splits(GROUPS, 1)] == ["1", "1+2", "1+2+3"]
    assert all_splits({"u": 0}) == []


def test_first_half_by_groups_and_by_seconds():
    (halves,), (timed,) = first_half(GROUPS, LENGTHS, None, None), first_half(GROUPS, LENGTHS, 25, 20)
    assert (halves.adapt, halves.test) == (["u0", "u1", "u2", "u3"], ["u4", "u5", "u6", "u7"])
    assert (timed.adapt, timed.test, timed.seconds) == (["u0", "u1", "u2"], ["u3", "u4"], 25)
    assert first_half(GROUPS, LENGTHS, 80, None) == first_half({"u0": 0}, LENGTHS, None, None) == []
