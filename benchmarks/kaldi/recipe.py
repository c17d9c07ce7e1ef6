"""What all stages share: the data, a shell in the work folder, and the results so far."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.kaldi.corpus import read_lexicon, read_sets
from benchmarks.kaldi.options import SETTINGS, Options
from benchmarks.kaldi.rows import write_rows


def read_results(work: Path) -> dict[str, Any]:
    path = work / "results.json"
    return json.loads(path.read_text()) if path.exists() else {}


class Recipe:
    """In a command or a path, JOB stands for a data shard's number."""

    def __init__(self, options: Options) -> None:
        self.options, self.settings, self.work = options, SETTINGS[options.corpus], options.work
        self.sets, self.lexicon = read_sets(options), read_lexicon(options)
        self.words = ["<eps>", *sorted({word for word, _ in self.lexicon}), "#0", "<s>", "</s>"]
        self.word_ids = {word: number for number, word in enumerate(self.words)}
        self.pruning = f"--beam={options.beam or self.settings.beam} --max-active={options.max_active}"
        self.results = read_results(self.work)
        self._log, self._peak_kib = self.work / "log/setup.log", 0
        self._environment = os.environ | {
            "LC_ALL": "C",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "PATH": f"{options.kaldi.resolve() / 'bin'}{os.pathsep}{os.defpath}",
        }

    def _shards(self, pattern: str) -> list[str]:
        return [pattern.replace("JOB", str(job + 1)) for job in range(self.options.jobs)]

    def each(self, pattern: str) -> str:
        return " ".join(self._shards(pattern))

    def run(self, *commands: str) -> None:
        """Run shell pipelines in order; one that mentions JOB runs for all shards at once."""
        self._log.parent.mkdir(parents=True, exist_ok=True)
        for command in commands:
            children = [self._start(line) for line in (self._shards(command) if "JOB" in command else [command])]
            for child in children:
                _, child.returncode, usage = os.wait4(child.pid, 0)
                self._peak_kib = max(self._peak_kib, usage.ru_maxrss)
            if any(child.returncode for child in children):
                sys.exit(f"failed: {command}\nsee {self._log}")

    def _start(self, line: str) -> subprocess.Popen:
        with self._log.open("a") as log:
            shell = ["bash", "-o", "pipefail", "-c", line]
            return subprocess.Popen(shell, cwd=self.work, env=self._environment, stdout=log, stderr=log)

    def record(self, table: str, name: str, row: dict[str, Any]) -> None:
        self.results.setdefault(table, {})[name] = row
        (self.work / "results.json").write_text(json.dumps(self.results, indent=1) + "\n")
        print(table, name, {key: value for key, value in row.items() if key != "grid"}, file=sys.stderr)

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        """Record wall time, CPU time (children and this program) and the largest process."""
        self._log, self._peak_kib = self.work / f"log/{step}.log", 0
        write_rows(self._log, [])
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        yield
        wall, cpu = time.perf_counter() - wall, sum(os.times()[:4]) - cpu
        self.record("seconds", step, {"wall": round(wall, 2), "cpu": round(cpu, 2), "peak_mib": self._peak_kib // 1024})
