"""Dataclasses of arrays as .npz files, without pickle. Whatever is not an array goes into one JSON entry."""

import dataclasses
import json
import zipfile
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np

from speakertree.errors import UserError

FORMAT = 1
Stored = TypeVar("Stored")


def _fields(kind: Any) -> dict[str, Any] | None:
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
    return get_type_hints(kind) if is_record else None


def _flatten(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    if fields := _fields(type(value)):
        return {field: _flatten(getattr(value, field), f"{name}.{field}", arrays) for field in fields}
    return value


def _rebuild(kind: Any, value: Any, arrays: Any) -> Any:
    if value is None:
        return None
    if isinstance(kind, UnionType):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    if kind is np.ndarray:
        return arrays[value]
    if fields := _fields(kind):  # a field that is newer than the file takes its default
        return kind(**{field: _rebuild(hint, value[field], arrays) for field, hint in fields.items() if field in value})
    return value


def save(value: Any, path: Path) -> None:
    arrays: dict[str, Any] = {}
    header = {"format": FORMAT, "kind": type(value).__name__, "value": _flatten(value, "value", arrays)}
    with path.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def load(kind: type[Stored], path: Path) -> Stored:
    """The zip format's checksums expose damage."""
    try:
        with np.lib.npyio.NpzFile(path) as arrays:  # type: ignore[arg-type]
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != FORMAT:
                raise UserError(
                    f"{path} has format version {header['format']}, and this speakertree reads version {FORMAT}. "
                    "Upgrade speakertree."
                )
            if header["kind"] != kind.__name__:
                raise UserError(f"{path} holds a {header['kind']}, where a {kind.__name__} is needed.")
            return _rebuild(kind, header["value"], arrays)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError, NotImplementedError) as error:
        raise UserError(f"{path} is damaged, or is not a speakertree file. Copy or make it again.") from error
