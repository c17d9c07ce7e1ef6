"""Decode the test set to lattices, and score them."""

from benchmarks.kaldi.alignment import estimate_fmllr
from benchmarks.kaldi.features import pipeline
from benchmarks.kaldi.graph import build_graph
from benchmarks.kaldi.language import SILENCE
from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.scoring import score_lattices

LATTICE_SCALE = "--acoustic-scale=0.083333"
SEARCH = f"gmm-latgen-faster {LATTICE_SCALE} --allow-partial=true"
TEST = "test/JOB"


def decode(recipe: Recipe, name: str) -> None:
    build_graph(recipe, name)
    search = f"{SEARCH} {recipe.pruning} --lattice-beam={recipe.settings.lattice_beam}"
    with recipe.timed(f"decode-{name}"):
        if name == "tri3":
            _decode_with_fmllr(recipe, search)
        else:
            recipe.run(f"{search} {name}/mdl {name}/HCLG.fst {pipeline(recipe, TEST, name)} ark:{name}/lat.JOB")
    recipe.record("search", name, {"options": search})
    score_lattices(recipe, name, f"{name}/lat.JOB")
    if name == "tri3":
        score_lattices(recipe, "tri3-first-pass", "tri3/si.JOB")


def _decode_with_fmllr(recipe: Recipe, search: str) -> None:
    """An unadapted pass gives a first transform; the main pass refines it, and its lattices are rescored."""
    posteriors = (
        f"lattice-to-post {LATTICE_SCALE} ark:- ark:- | weight-silence-post 0.01 {SILENCE} tri3/mdl ark:- ark:-"
    )
    prune = f"lattice-determinize-pruned {LATTICE_SCALE}"
    feats, first, second = (pipeline(recipe, TEST, "tri3", t) for t in ("", "tri3/first.JOB", "tri3/second.JOB"))
    recipe.run(
        f"{SEARCH} --beam={recipe.settings.first_pass_beam} --lattice-beam=6 --max-active=2000 tri3/si.mdl"
        f" tri3/HCLG.fst {feats} ark:tri3/si.JOB",
        f"< tri3/si.JOB {posteriors} | gmm-post-to-gpost tri3/si.mdl {feats} ark:- ark:-"
        f" | gmm-est-fmllr-gpost --spk2utt=ark:data/{TEST}/spk2utt tri3/mdl {feats} ark,s,cs:- ark:tri3/first.JOB",
        f"{search} --determinize-lattice=false tri3/mdl tri3/HCLG.fst {first} ark:tri3/raw.JOB",
    )
    refined = f"{prune} --beam=4 ark:tri3/raw.JOB ark:- | {posteriors}"
    estimate_fmllr(recipe, refined, "tri3/mdl", TEST, first, "tri3/second.JOB", base="tri3/first.JOB")
    recipe.run(
        f"gmm-rescore-lattice tri3/mdl ark:tri3/raw.JOB {second} ark:-"
        f" | {prune} --beam={recipe.settings.lattice_beam} ark:- ark:tri3/lat.JOB && rm tri3/raw.JOB"
    )
