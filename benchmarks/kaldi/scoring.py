"""Word error rates of transcripts and of lattices."""

from itertools import product
from typing import Any

import jiwer

from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.rows import read_rows

LM_WEIGHTS, PENALTIES = range(7, 21), (0.0, 0.5, 1.0)


def read_hypotheses(recipe: Recipe, files: str) -> dict[str, str]:
    rows = (row for file in files.split() for row in read_rows(recipe.work / file))
    return {key: " ".join(recipe.words[int(word)] for word in words) for key, *words in rows}


def count_errors(recipe: Recipe, data: str, files: str) -> dict[str, Any]:
    """An utterance without output counts as deleted."""
    said, heard = recipe.sets[data], read_hypotheses(recipe, files)
    counts = jiwer.process_words([" ".join(u.words) for u in said], [heard.get(u.id, "") for u in said])
    return {
        "wer": round(100 * counts.wer, 2),
        "words": sum(len(u.words) for u in said),
        "errors": counts.substitutions + counts.deletions + counts.insertions,
        "undecoded": len(said) - len(heard),
    }


def score_lattices(recipe: Recipe, name: str, lattices: str) -> None:
    """Record the WER at the fixed LM weight, and the best on the test set, which is what Kaldi's recipes report."""
    fixed, grid = recipe.options.lm_weight, {}
    with recipe.timed(f"score-{name}"):
        recipe.run(f"lattice-rmali ark:{lattices} ark:{lattices}.words")
        for penalty, weight in product(PENALTIES, sorted({*LM_WEIGHTS, fixed})):
            hypotheses = f"{lattices}.{weight}_{penalty}.hyp"
            recipe.run(
                f"lattice-scale --inv-acoustic-scale={weight} ark:{lattices}.words ark:-"
                f" | lattice-add-penalty --word-ins-penalty={penalty} ark:- ark:-"
                f" | lattice-best-path ark:- ark,t:{hypotheses}"
            )
            errors = count_errors(recipe, "test", recipe.each(hypotheses))
            grid[weight, penalty] = {"lm_weight": weight, "penalty": penalty} | errors
    scores = {
        "tuned_on_test": min(grid.values(), key=lambda point: point["errors"]),
        "fixed": grid[fixed, 0.0],
        "grid": {f"{weight}_{penalty}": point["wer"] for (weight, penalty), point in grid.items()},
    }
    recipe.record("wer", name, scores)
