"""The exact speaker tree of the paper's size, against scikit-learn and against the machine's arithmetic."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.arithmetic import matrix_product_rate, operations_per_score, scoring_rate
from benchmarks.machine import CORES
from benchmarks.merges import candidate_sizes, estimate_scikit_learn
from benchmarks.setup import Setup
from benchmarks.table import Row
from benchmarks.timing import Timing, in_fresh_process, timed
from benchmarks.workflow import Run, shipped_recipe
from speakertree import store
from speakertree.parallel import use_threads
from speakertree.settings import Tree
from speakertree.tree.agglomerate import Leaves, build_tree

FOLD = 1
SCORING_SHAPES = ((16, 39), (512, 39))  # Gaussians and dimensions: an HMM state's mixture, and a large GMM


def measure(setup: Setup) -> Iterator[Row]:
    config = shipped_recipe("speechocean762-children") | {"corpus": str(setup.path("speechocean"))}
    run = Run(setup.work / "tree", config)
    with run.plan() as plan:
        job, settings = plan.leaves(plan.population, [FOLD]), plan.config.tree
        exact = settings.model_copy(update={"exact_up_to": len(plan.population)})
    run.snakemake(job)
    yield from in_fresh_process(_compare, run.folder / job / f"fold{FOLD}.npz", exact)


def _compare(path: Path, settings: Tree) -> list[Row]:
    leaves = store.load(Leaves, path)
    use_threads(CORES)
    ours, tree = timed(build_tree, leaves, settings)
    one_core, sampled = estimate_scikit_learn(tree, leaves, settings.iterations)
    sizes, peak = candidate_sizes(tree), matrix_product_rate()

    # Each EM iteration scores and then accumulates, a product of the same size; one more scoring gives the likelihood.
    operations = sum(sizes.values()) * operations_per_score(leaves.gmms.dim) * (2 * settings.iterations + 1)
    rates = {"the tree": operations / ours.wall / CORES}
    for gaussians, dim in SCORING_SHAPES:
        rates[f"scoring {gaussians} Gaussians of {dim} dimensions"] = scoring_rate(gaussians, dim)
    comparison = Row(
        f"the exact tree of {len(tree.speakers)} speakers, against scikit-learn (extrapolated)",
        ours,
        Timing(one_core / CORES),
        "50x",
        notes=f"{settings.iterations} EM iterations. The peer's time is an estimate from {sampled} of {len(sizes)} "
        f"candidate merges, sampled by size, the largest on a part of their frames. It assumes perfect use of {CORES} "
        "cores.",
    )
    shares = [
        Row(f"arithmetic of {work}", notes=f"{rate / peak:.0%} of a core's {peak / 1e9:.0f} float32 GFLOP/s.")
        for work, rate in rates.items()
    ]
    return [comparison, *shares]
