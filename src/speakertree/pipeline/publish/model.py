"""What `enrol`, `transcribe` and `base=` need of a finished run."""

import shutil
from pathlib import Path
from typing import Any

from speakertree.pipeline.files import best_system, read_json, write_json
from speakertree.settings import Adaptation


def run(
    out: Path,
    tuned: list[Path],
    tree: Path | None,
    references: Path | None,
    classes: Path,
    frontend: dict[str, Any],
    tap: dict[str, Any] | None,
    projection: Path | None,
    adaptation: Adaptation,
) -> None:
    (folder := out / "model").mkdir()
    best = best_system(tuned)
    for file in filter(None, (best / "recogniser.npz", best / "system.json", tree, references, projection)):
        shutil.copyfile(file, folder / file.name)
    settings = {"frontend": frontend, "tap": tap, "adaptation": adaptation.model_dump()}
    write_json(settings | {"class_sets": read_json(classes)["sets"]}, folder / "settings.json")
