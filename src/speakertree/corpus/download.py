"""Fetching a public corpus and unpacking it."""

import hashlib
import http.client
import shutil
import tarfile
import tempfile
import urllib.request
import zipfile
import zlib
from pathlib import Path

from speakertree.corpus.settings import Download
from speakertree.errors import UserError

TIMEOUT_SECONDS = 60
_REMEDY = "Try again, or download and unpack it yourself and pass --config corpus=PATH."


def download(spec: Download, folder: Path) -> None:
    """Make `folder` hold the archive's `spec.folder`. It appears whole or not at all, and replaces an earlier one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as name:
        scratch = Path(name).resolve()
        archive, unpacked = scratch / "archive", scratch / "unpacked"
        _fetch(spec.url, archive)
        _verify(spec, archive)
        _unpack(spec.url, archive, unpacked)
        wanted = (unpacked / spec.folder).resolve()
        if not (wanted.is_dir() and wanted.is_relative_to(unpacked)):
            found = ", ".join(sorted(path.name for path in unpacked.iterdir())[:10])
            raise UserError(f"{spec.url} has no folder '{spec.folder}'. Set the download's folder to one of: {found}.")
        if folder.exists():
            folder.rename(scratch / "replaced")
        wanted.rename(folder)


def _fetch(url: str, archive: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response, archive.open("wb") as file:
            shutil.copyfileobj(response, file)
            if response.length:  # what the server promised and never sent
                raise OSError("the connection closed early")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UserError(f"{url} could not be downloaded ({error}). {_REMEDY}") from None


def _verify(spec: Download, archive: Path) -> None:
    for algorithm, expected in (("sha256", spec.sha256), ("md5", spec.md5)):
        if expected:
            with archive.open("rb") as file:
                actual = hashlib.file_digest(file, algorithm).hexdigest()
            if actual != expected.lower():
                raise UserError(f"{spec.url} has the {algorithm} checksum {actual}, not {expected}. {_REMEDY}")


def _unpack(url: str, archive: Path, folder: Path) -> None:
    folder.mkdir()
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter="data")  # refuses paths and links that lead outside
        else:
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(folder)  # drops ".." from paths, and makes no links
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise UserError(f"{url} could not be unpacked as a tar or zip archive ({error}). {_REMEDY}") from None
