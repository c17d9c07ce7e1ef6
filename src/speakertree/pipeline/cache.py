"""Jobs are named by their content: a key covers a job's code, its settings and, through their keys, its inputs.

So nothing can go stale, and runs that agree up to some stage share everything before it.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from speakertree.corpus.atomic import write_text_atomically
from speakertree.pipeline.code import code_hash
from speakertree.pipeline.sources import SourceFile

RESULTS = Path("results")
CACHE = RESULTS / "cache"
STAGES, PUBLISHERS = "speakertree.pipeline.stages", "speakertree.pipeline.publish"


def _encode(value: Any, inputs: set[Path], for_key: bool = False) -> str:
    """Canonical JSON. The job folder of each path into the cache is added to `inputs`."""

    def plain(item: Any) -> Any:
        if isinstance(item, Path):
            if item.is_relative_to(CACHE):
                inputs.add(Path(*item.parts[: len(CACHE.parts) + 2]))
            return str(item)
        if for_key and isinstance(item, SourceFile):  # moving a file changes nothing
            return item.digest, Path(item.path).suffix
        return item.model_dump() if isinstance(item, BaseModel) else vars(item)

    return json.dumps(value, default=plain, separators=(",", ":"))


def key_of(*parts: Any) -> str:
    return hashlib.sha256(_encode(parts, set(), for_key=True).encode()).hexdigest()[:20]


def stage_key(stage: str, *parts: Any) -> str:
    return key_of(code_hash(f"{STAGES}.{stage}"), *parts)


def spec_of(folder: Path) -> Path:
    return folder.with_suffix(".json")


def _write_spec(
    path: Path, module: str, hours: float, abreast: int, arguments: dict[str, Any], files: list[Path]
) -> None:
    """The first line is what the workflow needs to know, the second what the job does."""
    inputs: set[Path] = set()
    encoded = _encode(arguments, inputs)
    head = {
        "module": module,
        "code": code_hash(module),
        "hours": round(hours, 2),
        "abreast": abreast,
        "inputs": [*sorted(inputs), *files],
    }
    text = f"{_encode(head, set())}\n{encoded}\n"
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        write_text_atomically(path, text)


def add_job(stage: str, hours: float, /, key: str | None = None, abreast: int = 1, **arguments: Any) -> Path:
    """Describe a job, and return the folder that it will fill.

    `hours` of audio size its memory and time. `abreast` like jobs can run at once, and share the cores.
    """
    folder = CACHE / stage / (key or stage_key(stage, arguments))
    _write_spec(spec_of(folder), f"{STAGES}.{stage}", hours, abreast, arguments, [])
    return folder


def add_publisher(spec: Path, publisher: str, hours: float, after: list[Path], /, **arguments: Any) -> None:
    """Describe a job with fixed output paths. Its description is its input, rewritten only when it changes."""
    _write_spec(spec, f"{PUBLISHERS}.{publisher}", hours, 1, arguments, after)


def read_head(spec: Path | str) -> dict[str, Any]:
    with open(spec, encoding="utf-8") as file:
        return json.loads(file.readline())


def upstream(folders: list[Path]) -> list[Path]:
    """These job folders and all that they were made from."""
    found: set[Path] = set()
    waiting = list(folders)
    while waiting:
        if (folder := waiting.pop()) not in found:
            found.add(folder)
            waiting += map(Path, read_head(spec_of(folder))["inputs"])
    return sorted(found)
