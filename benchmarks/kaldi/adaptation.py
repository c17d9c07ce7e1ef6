"""Adapt tri1 on each test speaker's first half and decode the second, with one search for all methods."""

from benchmarks.kaldi.alignment import align, estimate_fmllr, speech_posteriors, training_graphs
from benchmarks.kaldi.features import pipeline
from benchmarks.kaldi.graph import build_graph
from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.scoring import count_errors

MLLR_CLASSES = (1, 2, 8, 32)


def adapt(recipe: Recipe) -> None:
    build_graph(recipe, "tri1")
    (recipe.work / "adapt").mkdir(exist_ok=True)
    enrol, heldout = (pipeline(recipe, f"{data}/JOB", "tri1") for data in ("enrol", "heldout"))
    search = f"{recipe.pruning} --acoustic-scale={1 / recipe.options.lm_weight}"
    recipe.record("search", "adapt", {"options": search, "mllr_min_count": recipe.options.mllr_min_count})
    with recipe.timed("adapt-align"):
        align(recipe, "tri1", training_graphs("tri1", "enrol/JOB"), enrol, "adapt/ali.JOB", 1.0)
        recipe.run("fstconvert --fst_type=vector tri1/HCLG.fst adapt/HCLG.fst")
    _decode(recipe, "none", f"gmm-decode-faster {search} tri1/mdl adapt/HCLG.fst {heldout} ark,t:-")
    _map(recipe, search)
    for classes in MLLR_CLASSES:
        _mllr(recipe, search, classes, enrol, heldout)
    _fmllr(recipe, search, enrol)


def _decode(recipe: Recipe, method: str, decoder: str) -> None:
    with recipe.timed(f"adapt-{method}-decode"):
        recipe.run(f"{decoder} > adapt/{method}.JOB.hyp")
    recipe.record("adaptation", method, count_errors(recipe, "heldout", recipe.each(f"adapt/{method}.JOB.hyp")))


def _per_speaker(data: str, command: str) -> str:
    """Repeat a command for each speaker $s, with the set "one" narrowed to that speaker."""
    narrow = f'for t in utt2spk cmvn.scp feats.scp; do grep "^$s[- ]" {data}/$t > data/one/JOB/$t; done'
    return f"mkdir -p data/one/JOB; while read -r s _; do {narrow}; {command} || exit; done < {data}/spk2utt"


def _map(recipe: Recipe, search: str) -> None:
    one = pipeline(recipe, "one/JOB", "tri1")
    estimator = (
        f"gmm-acc-stats-ali tri1/mdl {one} ark:adapt/ali.JOB -"
        " | gmm-est-map --update-flags=m --mean-tau=10 tri1/mdl - adapt/$s.mdl"
    )
    with recipe.timed("adapt-map-estimate"):
        recipe.run(_per_speaker("data/enrol/JOB", estimator))
    decoder = f"gmm-decode-faster {search} adapt/$s.mdl adapt/HCLG.fst {one} ark,t:-"
    _decode(recipe, "map", _per_speaker("data/heldout/JOB", decoder))


def _mllr(recipe: Recipe, search: str, classes: int, enrol: str, heldout: str) -> None:
    method = f"mllr-{classes}"
    with recipe.timed(f"adapt-{method}-tree"):
        recipe.run(f"gmm-make-regtree --max-leaves={classes} --state-occs=tri1/occs tri1/mdl adapt/{method}.tree")
    with recipe.timed(f"adapt-{method}-estimate"):
        recipe.run(
            "ali-to-post ark:adapt/ali.JOB ark:- | gmm-est-regtree-mllr"
            f" --mllr-use-regtree={str(classes > 1).lower()} --mllr-min-count={recipe.options.mllr_min_count}"
            f" --spk2utt=ark:data/enrol/JOB/spk2utt tri1/mdl {enrol} ark,s,cs:-"
            f" adapt/{method}.tree ark:adapt/{method}.JOB"
        )
    decoder = (
        f"gmm-decode-faster-regtree-mllr {search} --utt2spk=ark:data/heldout/JOB/utt2spk"
        f" tri1/mdl adapt/HCLG.fst adapt/{method}.tree {heldout} ark:adapt/{method}.JOB ark,t:-"
    )
    _decode(recipe, method, decoder)


def _fmllr(recipe: Recipe, search: str, enrol: str) -> None:
    """fMLLR ignores silence, whereas MAP and MLLR adapt its models too."""
    with recipe.timed("adapt-fmllr-estimate"):
        speech = speech_posteriors("tri1/mdl", "adapt/ali.JOB")
        estimate_fmllr(recipe, speech, "tri1/mdl", "enrol/JOB", enrol, "adapt/fmllr.JOB")
    adapted = pipeline(recipe, "heldout/JOB", "tri1", "adapt/fmllr.JOB")
    _decode(recipe, "fmllr", f"gmm-decode-faster {search} tri1/mdl adapt/HCLG.fst {adapted} ark,t:-")
