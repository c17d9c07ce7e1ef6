"""Time speakertree and its peers side by side, and print a Markdown table.

Each case is saved in WORK/results/CASE.json, and WORK/results/table.md joins all that were saved so far.
"""

import argparse
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from benchmarks.cases import (
    adaptation,
    baseline,
    commands,
    decoding,
    demo,
    features,
    large_lexicon,
    noop,
    scale,
    sclite,
    tree,
    whisper,
)
from benchmarks.kaldi.options import SETTINGS
from benchmarks.kernels import compile_kernels, compiled_kernels
from benchmarks.machine import CORES, on_cores, prepare_environment
from benchmarks.setup import Setup
from benchmarks.table import Row, markdown, save_rows

CASES: dict[str, Callable[[Setup], Iterable[Row]]] = {
    "an4": partial(baseline.measure, corpus="an4"),
    "speechocean762": partial(baseline.measure, corpus="speechocean762"),
    "adaptation": adaptation.measure,
    "decoding": decoding.measure,
    "features": features.measure,
    "tree": tree.measure,
    "whisper": whisper.measure,
    "demo": demo.measure,
    "noop": noop.measure,
    "commands": commands.measure,
    "large-lexicon": large_lexicon.measure,
    "sclite": sclite.measure,
    "stages": partial(scale.measure, series=scale.EVERY_TARGET),
    "scale": partial(scale.measure, series=scale.LARGE),
}


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def _parse_arguments() -> tuple[list[str], Setup]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)} (default: all)")
    add("--work", type=lambda text: Path(text).resolve(), required=True, metavar="DIR", help="a folder of its own")
    add("--kaldi", type=_existing, metavar="PREFIX", help="holds Kaldi's bin/")
    add("--an4", type=_existing, metavar="DIR")
    add("--speechocean", type=_existing, metavar="DIR")
    add("--speechocean-lm", type=_existing, metavar="FILE", help="an ARPA model of the training transcripts")
    add("--results", type=_existing, metavar="DIR", help="a finished run's results/<name>, for commands and sclite")
    add(
        "--corpus",
        choices=SETTINGS,
        default="speechocean762",
        help="for adaptation, decoding, features, noop, large-lexicon and sclite (default: %(default)s)",
    )
    given = vars(parser.parse_args())
    names = given.pop("cases") or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"no case is called {', '.join(unknown)}; choose from {', '.join(CASES)}")
    return names, Setup(**given)


def _measure(name: str, setup: Setup) -> list[Row]:
    if name != "demo":
        compile_kernels(setup)
    before = compiled_kernels(setup)
    rows = list(CASES[name](setup))
    if compiled_kernels(setup) != before:
        rows.append(Row(name, notes="**Kernels were compiled during this case. Run it again.**"))
    return rows


def main() -> None:
    names, setup = _parse_arguments()
    saved = {name: setup.work / "results" / f"{name}.json" for name in CASES}
    prepare_environment(setup.kernel_cache)
    with on_cores(CORES):
        for name in names:
            print(f"Running {name} ...", file=sys.stderr)
            save_rows(_measure(name, setup), saved[name])
            saved[name].with_name("table.md").write_text(markdown(filter(Path.exists, saved.values())))
    print(markdown(saved[name] for name in names))


if __name__ == "__main__":
    main()
