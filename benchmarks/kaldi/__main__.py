"""Train, adapt and score Kaldi's standard GMM-HMM systems, timing every step.

Results gather in WORK/results.json, so stages can run in separate calls that share the other options.
"""

import argparse
from pathlib import Path

from benchmarks.kaldi.options import SETTINGS, Options
from benchmarks.kaldi.stages import STAGES, run_stages


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.kaldi", description=__doc__)
    add = parser.add_argument
    add("--kaldi", type=Path, required=True, metavar="PREFIX", help="holds bin/")
    add("--corpus", choices=SETTINGS, required=True)
    add("--root", type=Path, required=True, help="the unpacked corpus")
    add("--work", type=Path, required=True, help="models, logs and results.json")
    add("--jobs", type=int, default=Options.jobs, help="processes for data-parallel steps")
    add("--lm", type=Path, help="ARPA language model; AN4 defaults to its own")
    add("--lm-weight", type=int, default=Options.lm_weight, help="the fixed weight (%(default)s)")
    add("--beam", type=float, help="replaces the recipe's search beam")
    add("--max-active", type=int, default=Options.max_active, help="search states per frame (%(default)s)")
    add("--mllr-min-count", type=int, default=Options.mllr_min_count, help="frames that a class needs (%(default)s)")
    add("--test-speakers", type=int, metavar="N", help="N evenly spaced speakers")
    add("--stages", nargs="+", choices=STAGES, default=STAGES)
    given = vars(parser.parse_args())
    stages = given.pop("stages")
    options = Options(**given)
    if options.corpus != "an4" and not options.lm:
        parser.error(f"{options.corpus} comes without a language model: give --lm")
    if any(count is not None and count < 1 for count in (options.jobs, options.lm_weight, options.test_speakers)):
        parser.error("--jobs, --lm-weight and --test-speakers must be positive")
    run_stages(options, stages)


if __name__ == "__main__":
    main()
