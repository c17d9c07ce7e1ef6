"""Exactly what changed reruns, and nothing else decides the result."""

import os
import resource
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest

AUDIO = {"extract_features", "train_speaker_gmms", "build_tree", "identify_speakers"}
TRAINING = {"train_system", "tune_system", "gather_references", "build_language"}


def assert_same_tables(ours, theirs):
    for name in ("hypotheses", "summary", "identification"):
        pd.testing.assert_frame_equal(ours[name], theirs[name])


def test_a_second_run_does_nothing_even_if_recordings_are_touched(finished):
    for file in (finished.folder / "corpus").iterdir():
        file.touch()
    assert "Nothing to be done" in finished.run()


def test_tau_retrains_nothing_and_going_back_finds_the_old_results(finished):
    before = finished.tables()
    reruns = finished.would_run(adaptation={"tau": 0.1})
    assert reruns == {"adapt_and_decode", "selection", "mllr", "tables", "model", "report", "all"}
    finished.run(adaptation={"tau": 0.1})
    assert not finished.tables()["hypotheses"].equals(before["hypotheses"])
    shutil.rmtree(finished.folder / ".snakemake")  # Snakemake's own records must not be what keeps tables fresh
    assert "adapt_and_decode" not in finished.run()
    assert_same_tables(finished.tables(), before)


def test_two_experiments_share_everything_upstream(finished):
    reruns = finished.would_run(name="wider", speaker_gmms={"gaussians": 4})
    assert {"train_speaker_gmms", "build_tree"} <= reruns
    assert not reruns & {"extract_features", "train_system", "tune_system"}
    assert not finished.would_run()


@pytest.mark.parametrize("role", ["train", "target"])
def test_a_corrected_transcript_rebuilds_neither_features_nor_tree(finished, role):
    rows = finished.rows
    first, second = rows.index[rows["role"] == role][:2]
    rows.loc[first, "text"] = rows.loc[second, "text"]
    finished.rows = rows
    reruns = finished.would_run()
    assert not reruns & AUDIO
    assert "adapt_and_decode" in reruns
    assert reruns & TRAINING == (TRAINING if role == "train" else set())


def test_a_new_target_costs_only_their_own_share(finished):
    rows = finished.rows
    twin = rows[rows["speaker"] == "target01"]
    finished.rows = pd.concat([rows, twin.assign(speaker="new", utterance="new-" + twin["utterance"])])
    assert finished.would_run() & (AUDIO | TRAINING) == {"extract_features"}
    # Mark the others' cached results: only a copy, and no new decoding, would show the mark.
    for file in (finished.folder / "results/cache/adapt").glob("*/????????????????????.json"):
        file.write_text(file.read_text().replace('"system": "global"', '"system": "kept"'))
    finished.run("mllr")
    hypotheses = pd.read_csv(finished.folder / "results/small/mllr/hypotheses.tsv", sep="\t")
    assert set(hypotheses.query("system == 'global'")["speaker"]) == {"new"}
    assert hypotheses.query("system == 'kept'")["speaker"].nunique() == 3


def test_a_recording_replaced_by_an_older_file_of_the_same_size_is_noticed(finished):
    file = finished.folder / "corpus" / finished.rows.query("role == 'reference'")["audio"].iloc[0]
    finished.would_run()
    was, data = file.stat(), file.read_bytes()
    file.write_bytes(data[:-2000] + bytes(2000))
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns - 10**12))
    reruns = finished.would_run()
    assert reruns >= AUDIO
    assert "train_system" not in reruns


@pytest.mark.parametrize(
    ("file", "reruns", "kept"),
    [
        ("report/page.py", {"report"}, AUDIO | TRAINING | {"adapt_and_decode", "tables", "mllr", "model"}),
        ("adapt/methods.py", {"adapt_and_decode"}, AUDIO | TRAINING),
        ("hmm/clustering.py", {"train_system", "adapt_and_decode"}, AUDIO),
        ("tree/agglomerate.py", {"build_tree"}, {"extract_features", "train_system", "tune_system"}),
        ("frontend/vad.py", AUDIO | {"train_system"}, set()),
    ],
)
def test_edited_code_reruns_the_stages_that_use_it(finished, checkout_copy, file, reruns, kept):
    with (checkout_copy / "src/speakertree" / file).open("a") as source:
        source.write("EDITED = True\n")
    # Another checkout is itself a change of params; keys alone must decide here.
    found = finished.would_run("--rerun-triggers", "mtime", root=checkout_copy)
    assert found >= reruns
    assert not found & kept


def test_cores_shards_row_order_a_full_disk_and_a_kill_change_no_table(finished, fresh):
    fresh.rows = fresh.rows.sample(frac=1, random_state=0)
    fresh.config["shards"] = 2

    def no_room():  # for a model, though there is for the plan and for features
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "File too large" in fresh.run(succeeds=False, before=no_room)
    for stage in ("train", "adapt"):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        running = subprocess.Popen(fresh.command(cores=1), cwd=fresh.folder, start_new_session=True, **quiet)
        while not list((fresh.folder / "results/cache" / stage).glob("*.partial")):
            assert running.poll() is None
            time.sleep(0.01)
        os.killpg(running.pid, signal.SIGKILL)
        running.wait()
        fresh.run("--unlock")
    fresh.run(cores=1)
    assert_same_tables(fresh.tables(), finished.tables())
