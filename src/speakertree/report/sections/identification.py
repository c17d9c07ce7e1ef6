"""Table 1 of the tree paper, and accuracy against the amount of test speech."""

from speakertree.report import charts, published
from speakertree.report.blocks import Block, Figure, Section, Table
from speakertree.report.canvas import to_svg
from speakertree.report.run import Run
from speakertree.report.wording import MISSING, number, plural

_FOLDS = ["1", "2", "3"]


def section(run: Run) -> Section | None:
    if not run.ran("identification") or (trials := run.scores("tables/identification")).empty:
        return None
    rows = []
    for search, own in trials.groupby("search", sort=False):
        accuracies = [*own.set_index("fold")["accuracy"].reindex(_FOLDS), own["accuracy"].mean()]
        rows.append([str(search), *(number(a, 2) for a in accuracies), number(own["gaussians_evaluated"].mean(), 0)])
    rows.append(["Published: greedy", *(number(accuracy, 2) for accuracy in published.IDENTIFICATION), MISSING])
    blocks: list[Block] = [
        "Does a speaker's held-out speech reach their own leaf? Greedy search follows the likelier child, as the "
        "paper does; beam search keeps several nodes; flat search scores every leaf.",
        Table(
            "identification",
            f"Identification accuracy (%) among {plural(trials['speakers'].max(), 'speaker')}",
            ["Search", *(f"Set {fold}" for fold in _FOLDS), "Average", "Gaussians evaluated"],
            rows,
            note=f"The published row is Table 1 of {published.TREE_PAPER}, {published.TREE_CORPUS}.",
            published=[len(rows) - 1],
        ),
    ]
    if not (by_seconds := run.scores("identification/by_seconds")).empty:
        svg = to_svg(charts.identification_accuracy(by_seconds), run.facts["synthetic"])
        blocks.append(Figure("identification", "Accuracy against the amount of test speech, averaged over sets.", svg))
    return Section("identification", "Finding a speaker in the tree", blocks)
