import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from speakertree.errors import UserError
from speakertree.pipeline.cache import CACHE, RESULTS, read_head, spec_of
from speakertree.pipeline.code import PACKAGE
from speakertree.pipeline.config import read_config
from speakertree.pipeline.inputs import download_folder
from speakertree.pipeline.runner import free_memory_rarely

free_memory_rarely()
STARTED = time.time()
# A conda environment holds only the libraries. Its jobs run this very code, which is what their keys were made from.
LIBRARY = str(PACKAGE.parent)


@contextmanager
def plain_errors():
    """A user's mistake ends the run with one message."""
    try:
        yield
    except (UserError, OSError) as error:
        print(f"speakertree: {error}", file=sys.stderr)
        sys.exit(1)


@cache
def targets():
    from speakertree.pipeline.targets import Targets

    with plain_errors():
        return Targets(SETTINGS)


with plain_errors():
    SETTINGS = read_config(config)
OUT = RESULTS / SETTINGS.run_name
if workflow.is_main_process and not SETTINGS.needs_download:
    targets()  # bad input stops the run here


def cached_spec(wildcards):
    return str(spec_of(CACHE / wildcards.stage / wildcards.key))


def cached_head(wildcards):
    return read_head(cached_spec(wildcards))


def published(target):
    """The input function of a target. Only the main process plans; a cluster's jobs read what it wrote."""

    def inputs(wildcards):
        spec = OUT / "jobs" / f"{target}.json"
        if workflow.is_main_process:
            if SETTINGS.needs_download:
                checkpoints.download.get()
            with plain_errors():
                targets().describe(target)
        return [str(spec), *read_head(spec)["inputs"]]

    return inputs


def growing(base, per_hour):
    """A resource that grows with the job's hours of audio, and with each retry."""

    def amount(wildcards, input, attempt):
        spec = cached_spec(wildcards) if wildcards else input[0]
        hours = read_head(spec)["hours"] if str(spec).endswith(".json") else 0
        return int((base + per_hour * hours) * attempt)

    return amount


def shared_cores(wildcards):
    """Two jobs on half the cores each end sooner than one after the other: each starts up on one core."""
    if not (workflow.is_main_process and workflow.local_exec):
        return 8
    return max(1, min(8, workflow.cores // cached_head(wildcards)["abreast"]))


def print_new_results():
    headline = OUT / "tables" / "headline.txt"
    page = OUT / "report.html"
    if headline.exists() and page.exists() and page.stat().st_mtime > STARTED:
        print(f"\n{headline.read_text(encoding='utf-8')}")
