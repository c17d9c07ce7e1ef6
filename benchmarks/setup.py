"""Where the peers, the corpora and the work are."""

import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Setup:
    work: Path
    corpus: str  # of the cases that can use either
    kaldi: Path | None = None
    an4: Path | None = None
    speechocean: Path | None = None
    speechocean_lm: Path | None = None
    results: Path | None = None

    def path(self, option: str) -> Path:
        """An option that the running case can't do without."""
        path = getattr(self, option)
        if path is None:
            raise SystemExit(f"This case needs --{option.replace('_', '-')}.")
        return path

    @property
    def kernel_cache(self) -> Path:
        return self.work / "kernels"


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder
