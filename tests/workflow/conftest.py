"""A small corpus cut from the demo's, and a way to run the real workflow on it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import soundfile
import yaml

from speakertree.corpus.audio import read_audio
from speakertree.pipeline.config import DEMO

CHECKOUT = Path(__file__).parents[2]
CONFIG = {
    "name": "small",
    "corpus": "corpus/corpus.csv",
    "lexicon": str(DEMO / "lexicon.txt"),
    "studies": ["identification", "selection", "mllr"],
    "shards": 1,
    "acoustic_model": {"system": "tri"},
    "selection": {"splits_per_size": 1},
}


class Project:
    def __init__(self, folder):
        self.folder, self.config = folder, dict(CONFIG)

    def command(self, *arguments, root=CHECKOUT, cores=2, **config):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config | config))
        snakefile = ["--snakefile", str(root / "Snakefile"), "--configfile", "config.yaml"]
        return [sys.executable, "-m", "snakemake", *snakefile, "--cores", str(cores), *arguments]

    def run(self, *arguments, root=CHECKOUT, succeeds=True, before=None, **config):
        command, env = self.command(*arguments, root=root, **config), os.environ | {"PYTHONPATH": str(root / "src")}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, preexec_fn=before)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def would_run(self, *arguments, **config):
        return set(re.findall(r"^(?:local)?rule (\w+):", self.run("--dry-run", *arguments, **config), re.MULTILINE))

    def speakertree(self, *arguments):
        command = [sys.executable, "-c", "from speakertree.cli import main; main()", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def tables(self, name="small"):
        files = (self.folder / "results" / name / "tables").glob("*.tsv")
        return {file.stem: pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False) for file in files}

    @property
    def rows(self):
        return pd.read_csv(self.folder / CONFIG["corpus"], dtype=str, keep_default_na=False)

    @rows.setter
    def rows(self, table):
        table.to_csv(self.folder / CONFIG["corpus"], index=False)

    def copy(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return Project(folder)


@pytest.fixture(scope="session")
def untouched(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("untouched"))
    demo = pd.read_csv(DEMO / "corpus.csv", dtype={"session": str})
    speakers = demo.drop_duplicates("speaker").groupby("role").head(3)["speaker"]
    rows = demo[demo["speaker"].isin(speakers) & demo["text"].isin(sorted(set(demo["text"]))[:10])]
    (project.folder / "corpus").mkdir()
    for row in rows.itertuples():
        samples = read_audio(DEMO / row.audio, 16000, row.start, row.end)
        soundfile.write(project.folder / "corpus" / f"{row.utterance}.wav", samples, 16000)
    project.rows = rows.assign(audio=rows["utterance"] + ".wav").drop(columns=["start", "end"])
    return project


@pytest.fixture(scope="session")
def _finished(untouched, tmp_path_factory):
    project = untouched.copy(tmp_path_factory.mktemp("finished"))
    project.output = project.run()
    shutil.copytree(project.folder, project.folder.with_name("snapshot"))
    return project


@pytest.fixture
def finished(_finished):
    """A finished run, put back as it was for each test. It keeps its path, which its results hold."""
    shutil.rmtree(_finished.folder)
    shutil.copytree(_finished.folder.with_name("snapshot"), _finished.folder)
    return _finished


@pytest.fixture
def fresh(untouched, tmp_path):
    return untouched.copy(tmp_path)


@pytest.fixture
def checkout_copy(tmp_path):
    for part in ("src", "config", "workflow", "profiles"):
        shutil.copytree(CHECKOUT / part, tmp_path / part, ignore=shutil.ignore_patterns("*.opus", "__pycache__"))
    shutil.copy2(CHECKOUT / "Snakefile", tmp_path)
    return tmp_path
