"""From the targets' audio to their words: our best system on Whisper's encoder, against Whisper itself.

Both sides load the same weights in the same runtime. Our training is not timed, just as Whisper's is not.
"""

import shutil
from collections.abc import Iterator

from benchmarks.setup import Setup
from benchmarks.table import Row
from benchmarks.workflow import Run, describe_jobs, shipped_recipe
from speakertree.pipeline.cache import upstream
from speakertree.pipeline.files import best_system, read_json
from speakertree.pipeline.study_plan import decoded


def measure(setup: Setup) -> Iterator[Row]:
    config = shipped_recipe("speechocean762-whisper") | {"corpus": str(setup.path("speechocean"))}
    run = Run(setup.work / "whisper", config)
    run.snakemake("acoustic_model")
    with run.plan() as plan:
        cast, best = plan.main, best_system(plan.main.systems)
        system, seconds = read_json(best / "system.json")["system"], 3600 * plan.hours(cast.targets)
        ours = {file.parent for _, file in decoded(plan, cast, best)}
        stock = {file.parent for file in plan.encoder.stock(cast.targets).values()}
        for job in {*upstream([*ours, *stock])} - {*upstream([best])}:
            shutil.rmtree(job, ignore_errors=True)
    before = run.finished_jobs()
    our_time, stock_time = run.snakemake(*ours), run.snakemake(*stock)
    notes = describe_jobs(run.finished_jobs() - before)
    run.snakemake("baseline")
    wer = run.scores("baseline")["wer"]
    work = f"recognising {seconds:.0f} s of speechocean762, against {config['frontend']}"
    yield Row(work, our_time, stock_time, "5x", {system: wer[system]}, {"stock": wer["stock"]}, notes)
