"""Gather the run's facts, and write the page."""

import math
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from speakertree import store
from speakertree.decode.ngram import Ngram, evaluate
from speakertree.pipeline.files import best_system, read_json, read_speech
from speakertree.report.page import write_report

VERSIONS = ("numpy", "numba", "scipy", "scikit-learn", "pandas", "jiwer", "soundfile")


def _language(folder: Path, sentences: list[str]) -> dict[str, Any]:
    if not (folder / "ngram.npz").exists():  # a base model brings only its search network
        return {
            "kind": "the base model's",
            "words": None,
            "perplexity": None,
            "oov_rate": None,
            "closed_vocabulary": False,
        }
    lm = store.load(Ngram, folder / "ngram.npz")
    perplexity, oov_rate = evaluate(lm, sentences)
    return {
        "kind": f"{lm.order}-gram" if lm.order else "list of phrases",
        "words": len(lm.words),
        "perplexity": perplexity if math.isfinite(perplexity) else None,
        "oov_rate": oov_rate,
        "closed_vocabulary": oov_rate == 0,
    }


def _vad_example(features: Path) -> dict[str, Any]:
    speech = read_speech(features)
    first = speech.take(np.flatnonzero(speech.has_speech)[:1])
    energy = 10 / np.log(10) * first.frames[:, 0]
    return {"utterance": "".join(first.ids), "energy": energy.tolist(), "speech": first.active.astype(int).tolist()}


def _stages(jobs: list[str]) -> list[dict[str, Any]]:
    usages: dict[str, list[dict[str, float]]] = {}
    for job in map(Path, jobs):
        if (job / "usage.json").exists():
            usages.setdefault(job.parent.name, []).append(read_json(job / "usage.json"))
    return [
        {
            "stage": stage,
            "jobs": len(own),
            "seconds": sum(u["seconds"] for u in own),
            "peak_mb": max(u["peak_mb"] for u in own),
        }
        for stage, own in usages.items()
    ]


def run(
    out: Path,
    results: str,
    facts: dict[str, Any],
    systems: list[Path],
    candidates: list[Path],
    language: Path,
    classes: Path | None,
    sentences: list[str],
    example: Path,
    jobs: list[str],
) -> None:
    note = read_json(classes)["note"] if classes else None
    facts |= {
        "notes": [*facts["notes"], *filter(None, [note])],
        "system": read_json(best_system(candidates) / "system.json")["system"],
        "systems": [read_json(folder / "system.json") for folder in systems],
        "language": _language(language, sentences),
        "vad_example": _vad_example(example),
        "stages": _stages(jobs),
        "versions": facts["versions"]
        | {"python": platform.python_version()}
        | {name: version(name) for name in VERSIONS},
    }
    write_report(Path(results), out, facts)
