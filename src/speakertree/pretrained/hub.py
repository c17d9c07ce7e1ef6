"""Which Whisper model is meant, and where its files are."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from speakertree.errors import UserError

PACKAGES = ("torch", "transformers", "num2words")
# Whole or in shards. A repository often holds the same weights several times, and the first kind found is enough.
WEIGHTS = (("model.safetensors", "model-*.safetensors"), ("pytorch_model.bin", "pytorch_model-*.bin"))


def _weights(folder: Path) -> list[Path]:
    found = (sorted(file for pattern in kind for file in folder.glob(pattern)) for kind in WEIGHTS)
    return next(filter(None, found), [])


def _download(name: str, revision: str | None) -> Path:
    """A copy that is already here is kept, so that runs work offline and a newer upload changes no result."""
    from huggingface_hub import snapshot_download

    def files(kind: tuple[str, ...], offline: bool) -> Path:
        patterns = ["*.json", "*.txt", *kind]
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, local_files_only=offline))

    for kind in WEIGHTS:
        with suppress(OSError):
            if _weights(folder := files(kind, offline=True)):
                return folder
    for kind in WEIGHTS:
        if _weights(folder := files(kind, offline=False)):
            break
    return folder


def require_extra(name: str) -> None:
    if not all(map(find_spec, PACKAGES)):
        raise UserError(f'The front end {name} needs the whisper extra. Run: pip install ".[whisper]"')


def _locate(name: str, revision: str | None) -> Path:
    require_extra(name)
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute() or name.startswith("."):
        raise UserError(f"There is no folder {name}. Put the Whisper model there.")
    try:
        return _download(name, revision)
    except Exception as error:  # the client's errors have no common base
        raise UserError(
            f"The front end {name} is not a folder, and can't be downloaded ({type(error).__name__}). Check the name, "
            f"or run `hf download {name}` where there is a network."
        ) from error


def _digest(folder: Path) -> str:
    """Stored models hold this, so it must never change."""
    parts = []
    for path in _weights(folder):
        with path.open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest()[:32])
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Pretrained:
    name: str  # on the Hugging Face hub, or an absolute path
    revision: str | None
    digest: str  # of the weights
    depth: int  # the encoder's layers

    @classmethod
    def named(cls, name: str) -> Self:
        is_folder = (path := Path(name).expanduser()).is_dir()
        name = str(path.resolve()) if is_folder else name
        folder = _locate(name, None)
        is_whole = (
            (folder / "config.json").is_file() and any(folder.glob("*processor_config.json")) and _weights(folder)
        )
        config = json.loads((folder / "config.json").read_bytes()) if is_whole else {}
        if config.get("model_type") != "whisper":
            raise UserError(
                f"The front end {name} is not a Whisper model with its config, processor and weights, as "
                "Transformers saves them. Try frontend=openai/whisper-small."
            )
        return cls(name, None if is_folder else folder.name, _digest(folder), config["encoder_layers"])

    def folder(self) -> Path:
        folder = _locate(self.name, self.revision)
        if _digest(folder) != self.digest:
            raise UserError(f"{self.name} no longer holds the weights that this model was made with. Put them back.")
        return folder
