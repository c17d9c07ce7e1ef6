"""A made-up run, written the way that the workflow writes one."""

import json
import random

import pandas as pd
import pytest

from speakertree.corpus.tables import write_table
from speakertree.report.tables import study_tables

WORDS = ["uno", "dos", "tres", "cuatro", "cinco", "seis"]
ERROR_RATES = {
    "baseline": {"mono": 0.5, "tri": 0.4, "sat": 0.3},
    "selection": {"root": 0.4, "node": 0.38, "tree": 0.3, "uniform": 0.4, "root+map": 0.2, "node+map": 0.25},
    "mllr": {"none": 0.4, "global": 0.3, "auto-2": 0.3, "auto-8": 0.25, "phonetic-1": 0.25, "recommended": 0.1},
    "curve": {"none": 0.4, "global": 0.45, "recommended": 0.2},
}
CONDITIONS = {
    "baseline": [("all", "")],
    "selection": [("1", ""), ("2", ""), ("3", "")],
    "mllr": [("2", "")],
    "curve": [("2", "5"), ("2", "10"), ("2", "all")],
}


def made_up_hypotheses(study, targets, words, utterances):
    rows = []
    for system, rate in ERROR_RATES[study].items():
        for sessions, seconds in CONDITIONS[study]:
            for speaker in targets:
                for number in range(utterances):
                    said = random.Random(f"{speaker}{number}").choices(words, k=5)
                    rng = random.Random(f"{system}{sessions}{seconds}{speaker}{number}")
                    heard = [rng.choice([*words, ""]) if rng.random() < rate else word for word in said]
                    trial = [study, system, sessions, sessions, seconds, speaker, f"{speaker}-{number}"]
                    rows.append([*trial, " ".join(said), " ".join(filter(None, heard))])
    columns = "study system split adaptation_sessions seconds speaker utterance reference hypothesis"
    return pd.DataFrame(rows, columns=columns.split())


def made_up_tree(speakers):
    """The tree's JSON, and the path to its first leaf."""
    rng = random.Random(0)
    nodes = [{"node": n, "children": [], "speakers": [name], "bic": None} for n, name in enumerate(speakers)]
    active, path = list(range(len(nodes))), [0]
    while len(active) > 1:
        children = [active.pop(rng.randrange(len(active))) for _ in range(2)]
        members = sorted(name for child in children for name in nodes[child]["speakers"])
        if path[0] in children:
            path.insert(0, len(nodes))
        active.append(len(nodes))
        nodes.append({"node": len(nodes), "children": children, "speakers": members, "bic": rng.uniform(-9, 99)})
    nodes = [node | {"seconds": 9.0 * len(node["speakers"]), "gaussians": 2 * len(node["speakers"])} for node in nodes]
    return json.dumps({"root": len(nodes) - 1, "nodes": nodes}), path


def write_run(results, *, studies=(*ERROR_RATES, "identification"), targets=None, references=None, **options):
    """Write the run's files and return its facts."""
    targets = targets or [f"{number:03}" for number in range(6)]
    references = references or [f"r{number}" for number in range(8)]
    roles = dict.fromkeys(references, "reference") | dict.fromkeys(targets, "target")
    manifest = pd.DataFrame({"utterance": [f"{name}-0" for name in roles], "speaker": list(roles)})
    manifest = manifest.assign(audio="a.wav", start=0.0, end=2.5, text="uno", session="1", role=list(roles.values()))
    if options.get("attributes", True):
        manifest = manifest.assign(age=6 + manifest.index % 40, gender=["fm"[n % 2] for n in manifest.index])
    write_table(manifest, results / "corpus/manifest.tsv")
    excluded = pd.DataFrame([["lost", "lost.wav", "the file is missing"]], columns=["utterance", "audio", "reason"])
    write_table(excluded, results / "tables/excluded.tsv")
    tree, path = made_up_tree(references)
    (results / "tree.json").write_text(tree)

    joined = {"hypotheses": [], "summary": []}
    for study in ERROR_RATES:
        hypotheses = made_up_hypotheses(study, targets, options.get("words", WORDS), options.get("utterances", 3))
        if study not in studies:
            joined["hypotheses"].append(hypotheses[:0])
            continue
        tables = study_tables(study, hypotheses, seed=0)
        models = hypotheses[["speaker", "split", "seconds", "system"]].drop_duplicates()
        models = models.assign(node="", path="", full="", block="", bias="")
        models.loc[models.system == "node", ["node", "path"]] = [str(path[len(path) // 2]), " ".join(map(str, path))]
        models.loc[models.system.str.match("auto|phonetic|global"), ["full", "block", "bias"]] = ["1", "2", "0"]
        for stem, table in (tables | {"models": models}).items():
            write_table(table, results / study / f"{stem}.tsv")
        joined["hypotheses"].append(hypotheses)
        joined["summary"].append(tables["summary"])
    for stem, parts in joined.items():
        write_table(pd.concat(parts or [pd.DataFrame(columns=["study"])]), results / f"tables/{stem}.tsv")

    searches = pd.DataFrame(
        [
            [fold, len(references), search, seconds, accuracy + fold + 5 * step, cost]
            for fold in (1, 2, 3)
            for search, accuracy, cost in (("greedy", 60, 40), ("beam", 70, 80), ("flat", 72, 16))
            for step, seconds in enumerate(["1", "2", "4", "8", "all"])
        ],
        columns=["fold", "speakers", "search", "test_seconds", "accuracy", "gaussians_evaluated"],
    )
    write_table(searches, results / "identification/by_seconds.tsv")
    whole = searches[searches.test_seconds == "all"].drop(columns="test_seconds")
    write_table(whole, results / "tables/identification.tsv")
    return {
        "name": "made-up",
        "synthetic": False,
        "studies": list(studies),
        "system": "tri",
        "rotated": False,
        "has_tree": True,
        "notes": ["The phonetic-2 rows were left out."],
        "language": {"kind": "bigram", "words": 6, "perplexity": None, "oov_rate": 0.0, "closed_vocabulary": True},
        "systems": [
            {"system": "tri", "states": 90, "gaussians": 900, "lm_weight": 12.0, "word_cost": 0.0, "held_out_wer": None}
        ],
        "vad_example": {"utterance": f"{targets[0]}-0", "energy": [-60, -20, -25, -55], "speech": [0, 1, 1, 0]},
        "stages": [{"stage": "features", "jobs": 2, "seconds": 3.5, "peak_mb": 120.0}],
        "config": {"name": "made-up", "vad": {"order": 3}},
        "versions": {"numpy": "2.1"},
        "seed": 0,
        "seconds": dict.fromkeys(roles, 2.5),
    }


@pytest.fixture(scope="session")
def make_run():
    return write_run
