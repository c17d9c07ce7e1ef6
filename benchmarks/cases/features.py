"""From audio to features, our VAD included, against compute-mfcc-feats on the same files."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.kaldi.features import COMPUTE_MFCC, write_shards
from benchmarks.kaldi.recipe import Recipe
from benchmarks.peer import kaldi_options, preload_audio
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import timed
from benchmarks.workflow import baseline_run, describe_jobs, read_tsv


def measure(setup: Setup) -> Iterator[Row]:
    folder = emptied(setup.work / setup.corpus / "features")
    run = replace(baseline_run(setup, setup.corpus), folder=folder / "ours")
    recipe = Recipe(replace(kaldi_options(setup, setup.corpus), work=folder / "kaldi"))
    recipe.sets["all"] = recipe.sets["train"] + recipe.sets["test"]
    write_shards(recipe, "all")
    preload_audio(recipe.options)

    ours = run.snakemake("features")
    files = read_tsv(run.results / "features.tsv")["utterances"].astype(int).sum()
    notes = f"Files: {files} and {len(recipe.sets['all'])}. {describe_jobs(run.finished_jobs())}"
    work, tables = f"`features` on {setup.corpus}, against compute-mfcc-feats", "scp:data/all/JOB/wav.scp ark:feats.JOB"
    yield Row(work, ours, timed(recipe.run, f"{COMPUTE_MFCC} {tables}")[0], "2x", notes=notes)
    # Kaldi's default dither is a good part of its time, and we add none.
    yield Row(f"{work} --dither=0", ours, timed(recipe.run, f"{COMPUTE_MFCC} --dither=0 {tables}")[0])
