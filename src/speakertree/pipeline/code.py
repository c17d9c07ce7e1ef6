"""A fingerprint of the code that a job runs, since Snakemake doesn't look into imported modules."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "soundfile", "soxr", "jiwer")
# A job's settings are part of its key by value, so a new default elsewhere must not rerun it.
PASSED_BY_VALUE = {"speakertree.settings", "speakertree.pipeline.config"}
_IMPORT = re.compile(r"^\s*(?:from (speakertree[\w.]*) import (\([^)]*\)|.*)|import (speakertree[\w.]*))", re.MULTILINE)


def _source(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _imports(module: str) -> list[str]:
    named = []
    for package, names, plain in _IMPORT.findall(_source(module).read_text(encoding="utf-8")):
        named += [plain or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return [name for name in named if name not in PASSED_BY_VALUE and "." in name and _source(name).is_file()]


def modules_used(module: str) -> list[str]:
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _imports(name)
    return sorted(found)


@cache
def _library_versions() -> str:
    return " ".join(version(library) for library in LIBRARIES)


@cache
def code_hash(module: str) -> str:
    files = [_source(name) for name in modules_used(module)]
    if any(path.parent.name == "report" and path.stem == "page" for path in files):
        files += sorted(path for path in (PACKAGE / "report").rglob("*.*") if path.suffix not in (".py", ".pyc"))
    digest = hashlib.sha256(_library_versions().encode())
    for path in files:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
