"""From audio to features, our VAD included, against compute-mfcc-feats on the same files."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.kaldi.features import COMPUTE_MFCC, write_shards
from benchmarks.kaldi.options import Options
from benchmarks.kaldi.recipe import Recipe
from benchmarks.peer import kaldi_options, preload_audio
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.timing import REPEATS, Timing, median, timed
from benchmarks.workflow import Run, baseline_run, describe_jobs, read_tsv


def measure(setup: Setup) -> Iterator[Row]:
    """On the speakers of the other cases and, where those are only some, on the whole corpus too."""
    run, options = baseline_run(setup, setup.corpus), kaldi_options(setup, setup.corpus)
    yield from _compare(setup, run, options)
    if options.test_speakers:
        everyone = {key: value for key, value in run.config.items() if key != "roles"}
        yield from _compare(setup, replace(run, config=everyone), replace(options, test_speakers=None))


def _compare(setup: Setup, run: Run, options: Options) -> Iterator[Row]:
    folder = emptied(setup.work / setup.corpus / "features")
    run, recipe = replace(run, folder=folder / "ours"), Recipe(replace(options, work=folder / "kaldi"))
    recipe.sets["all"] = recipe.sets["train"] + recipe.sets["test"]
    write_shards(recipe, "all")
    preload_audio(recipe.options)

    def one_round() -> list[Timing]:
        emptied(run.folder)
        # Kaldi's default dither is a good part of its time, and we add none.
        commands = [f"{COMPUTE_MFCC} {dither} scp:data/all/JOB/wav.scp ark:feats.JOB" for dither in ("", "--dither=0")]
        return [run.snakemake("features"), *(timed(recipe.run, command)[0] for command in commands)]

    ours, peer, undithered = map(median, zip(*(one_round() for _ in range(REPEATS)), strict=True))
    files = read_tsv(run.results / "features.tsv")["utterances"].astype(int).sum()
    work = f"`features` on {files} files of {setup.corpus}, against compute-mfcc-feats"
    notes = f"Medians of {REPEATS} rounds. Kaldi's files: {len(recipe.sets['all'])}."
    yield Row(work, ours, peer, "2x", notes=f"{notes} {describe_jobs(run.finished_jobs())}")
    yield Row(f"{work} --dither=0", ours, undithered)
