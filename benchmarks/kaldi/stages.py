"""The recipe's stages, in order."""

import sys
from collections.abc import Collection

from benchmarks.kaldi.adaptation import adapt
from benchmarks.kaldi.corpus import by_speaker
from benchmarks.kaldi.decoding import decode
from benchmarks.kaldi.features import extract_features
from benchmarks.kaldi.language import write_language
from benchmarks.kaldi.options import SYSTEMS, Options
from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.training import train

BASELINE = ("features", *(stage for name in SYSTEMS for stage in (name, f"decode-{name}")))
STAGES = (*BASELINE, "adapt")


def run_stages(options: Options, stages: Collection[str]) -> None:
    recipe = Recipe(options)
    _check(recipe, continues="features" not in stages)
    for stage in (stage for stage in STAGES if stage in stages):
        if stage == "features":
            _prepare(recipe)
        elif stage == "adapt":
            adapt(recipe)
        elif stage in SYSTEMS:
            train(recipe, stage)
        else:
            decode(recipe, stage.removeprefix("decode-"))


def _check(recipe: Recipe, continues: bool) -> None:
    sets, jobs, results = recipe.sets, recipe.options.jobs, recipe.results
    if missing := {word for u in sets["train"] + sets["test"] for word in u.words} - set(recipe.words):
        print(f"warning: {len(missing)} words are not in the lexicon", file=sys.stderr)
    if jobs > min(len(by_speaker(utterances)) for utterances in sets.values()):
        sys.exit("--jobs exceeds the number of speakers")
    if continues and "language" not in results.get("seconds", {}):
        sys.exit("run the features stage first")
    if continues and (results["jobs"], results["data"]["test"]["speakers"]) != (jobs, len(by_speaker(sets["test"]))):
        sys.exit("--jobs and --test-speakers must match those of the features stage")


def _prepare(recipe: Recipe) -> None:
    recipe.results = {"corpus": recipe.options.corpus, "jobs": recipe.options.jobs}
    with recipe.timed("features"):
        for name in recipe.sets:
            extract_features(recipe, name)
    with recipe.timed("language"):
        write_language(recipe)
