"""From audio to the WER of four systems, against Kaldi's recipe."""

from collections.abc import Iterator

from benchmarks.kaldi.options import SYSTEMS
from benchmarks.kaldi.recipe import read_results
from benchmarks.kaldi.stages import BASELINE, run_stages
from benchmarks.peer import kaldi_options, preload_audio
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import timed
from benchmarks.workflow import baseline_run, describe_jobs


def measure(setup: Setup, corpus: str) -> Iterator[Row]:
    run, options = baseline_run(setup, corpus), kaldi_options(setup, corpus)
    emptied(run.folder)
    emptied(options.work)
    preload_audio(options)
    ours = run.snakemake("baseline")
    peer, _ = timed(run_stages, options, BASELINE)

    scores, kaldi = run.scores("baseline"), read_results(options.work)
    tuned = ", ".join(f"{name} {kaldi['wer'][name]['tuned_on_test']['wer']:.2f}" for name in SYSTEMS)
    scoring = sum(step["wall"] for name, step in kaldi["seconds"].items() if name.startswith("score-"))
    yield Row(
        f"`baseline` on {corpus}, against Kaldi",
        ours,
        peer,
        "4x",
        scores["wer"].to_dict(),
        {name: kaldi["wer"][name]["fixed"]["wer"] for name in SYSTEMS},
        f"Words scored: {scores['words'].iloc[0]} and {kaldi['wer']['mono']['fixed']['words']}. Kaldi's WER is at LM "
        f"weight {options.lm_weight}; tuned on the test set, in {scoring:.0f} s of its time, it is {tuned}. "
        f"{describe_jobs(run.finished_jobs())}",
    )
