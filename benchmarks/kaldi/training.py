"""Train mono, tri1 (deltas), tri2 (LDA+MLLT) and tri3 (SAT), each from the one before."""

from benchmarks.kaldi.alignment import align, estimate_fmllr, speech_posteriors, training_graphs
from benchmarks.kaldi.features import pipeline
from benchmarks.kaldi.language import SILENCE
from benchmarks.kaldi.options import SYSTEMS
from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.rows import read_rows

MONO_REALIGN = (*range(1, 11), 12, 14, 16, 18, 20, 23, 26, 29, 32, 35, 38)
TRIPHONE_REALIGN, TRANSFORM_PASSES = (10, 20, 30), (2, 4, 6, 12)
MONO_GAUSSIANS = 1000
TRAIN = "train/JOB"


def train(recipe: Recipe, name: str) -> None:
    (recipe.work / name).mkdir(exist_ok=True)
    with recipe.timed(f"train-{name}"):
        if name == "mono":
            _train_mono(recipe)
        else:
            _train_triphones(recipe, name)
    recipe.record("models", name, {what: _count(recipe, name, what) for what in ("pdfs", "gaussians")})


def _count(recipe: Recipe, name: str, what: str) -> int:
    recipe.run(f"gmm-info {name}/mdl > {name}/info")
    return next(int(row[-1]) for row in read_rows(recipe.work / name / "info") if row[-2] == what)


def _reestimate(recipe: Recipe, name: str, feats: str, options: str) -> None:
    recipe.run(
        f"gmm-acc-stats-ali {name}/mdl {feats} ark,s,cs:{name}/ali.JOB {name}/acc.JOB",
        f"gmm-est {options} --write-occs={name}/occs {name}/mdl"
        f" 'gmm-sum-accs - {recipe.each(f'{name}/acc.JOB')} |' {name}/mdl",
    )


def _train_mono(recipe: Recipe) -> None:
    feats, sample = pipeline(recipe, "short/JOB", "mono"), pipeline(recipe, "short/1", "mono", first=10)
    recipe.run(
        f"gmm-init-mono --shared-phones=lang/sets --train-feats={sample} lang/topo 39 mono/mdl mono/tree",
        f"{training_graphs('mono', 'short/JOB')} > mono/fsts.JOB",
        f"align-equal-compiled ark:mono/fsts.JOB {feats} ark:mono/ali.JOB",
    )
    start, boost = _count(recipe, "mono", "gaussians"), recipe.settings.silence_boost
    _reestimate(recipe, "mono", feats, f"--power=0.25 --min-gaussian-occupancy=3 --mix-up={start}")
    for iteration in range(1, 40):
        if iteration in MONO_REALIGN:
            align(recipe, "mono", "cat mono/fsts.JOB", feats, "mono/ali.JOB", boost, beam=6 if iteration == 1 else 10)
        target = start + min(iteration - 1, 30) * ((MONO_GAUSSIANS - start) // 30)
        _reestimate(recipe, "mono", feats, f"--power=0.25 --mix-up={target}")


def _train_triphones(recipe: Recipe, name: str) -> None:
    source, (leaves, gaussians) = SYSTEMS[SYSTEMS.index(name) - 1], recipe.settings.sizes[name]
    boost = recipe.settings.silence_boost if name == "tri1" else 1.0
    old, seed, model, alignment = f"{source}/mdl", f"{name}/seed.JOB", f"{name}/mdl", f"{name}/ali.JOB"
    align(recipe, source, training_graphs(source, TRAIN), pipeline(recipe, TRAIN, source), seed, boost)
    feats = pipeline(recipe, TRAIN, name)
    if name == "tri2":
        _estimate_lda(recipe, old, seed)
    if name == "tri3":
        estimate_fmllr(recipe, speech_posteriors(old, seed), old, TRAIN, feats, "tri3/trans.JOB")
        feats = pipeline(recipe, TRAIN, name, "tri3/trans.JOB")
    _tie_states(recipe, name, old, feats, seed, leaves)

    speech, power = speech_posteriors(model, alignment), 0.2 if name == "tri3" else 0.25
    for iteration in range(1, 35):
        if iteration in TRIPHONE_REALIGN:
            align(recipe, name, f"cat {name}/fsts.JOB", feats, alignment, boost)
        if iteration in TRANSFORM_PASSES and name == "tri2":
            _update_mllt(recipe, speech, feats)
        if iteration in TRANSFORM_PASSES and name == "tri3":
            estimate_fmllr(recipe, speech, model, TRAIN, feats, "tri3/trans.JOB", base="tri3/trans.JOB")
        target = leaves + min(iteration - 1, 25) * ((gaussians - leaves) // 25)
        _reestimate(recipe, name, feats, f"--power={power} --mix-up={target}")
    if name == "tri3":
        _train_first_pass_model(recipe, feats, power)


def _tie_states(recipe: Recipe, name: str, old: str, feats: str, seed: str, leaves: int) -> None:
    """Build the tree and its first model from the old model's alignment, and carry the alignment over."""
    model, stats = f"{name}/mdl", f"{name}/tree.stats"
    recipe.run(
        f"acc-tree-stats --ci-phones={SILENCE} {old} {feats} ark:{seed} {name}/acc.JOB",
        f"sum-tree-stats {stats} {recipe.each(f'{name}/acc.JOB')}",
        f"cluster-phones {stats} lang/sets {name}/clusters",
        f"compile-questions lang/topo 'cat {name}/clusters lang/questions |' {name}/questions",
        f"build-tree --max-leaves={leaves} --cluster-thresh=-1 {stats} lang/roots"
        f" {name}/questions lang/topo {name}/tree",
        f"gmm-init-model --write-occs={name}/occs {name}/tree {stats} lang/topo {model}",
    )
    if name == "tri1":
        recipe.run(f"gmm-mixup --mix-up={leaves} {model} tri1/occs {model}")
    recipe.run(
        f"convert-ali {old} {model} {name}/tree ark:{seed} ark:{name}/ali.JOB",
        f"{training_graphs(name, TRAIN)} > {name}/fsts.JOB",
    )


def _estimate_lda(recipe: Recipe, old: str, seed: str) -> None:
    recipe.run(
        f"{speech_posteriors(old, seed)} | acc-lda --rand-prune=4 {old}"
        f" {pipeline(recipe, TRAIN, 'spliced')} ark,s,cs:- tri2/acc.JOB",
        f"est-lda --dim=40 tri2/lda.mat {recipe.each('tri2/acc.JOB')}",
    )


def _update_mllt(recipe: Recipe, posteriors: str, feats: str) -> None:
    recipe.run(
        f"{posteriors} | gmm-acc-mllt --rand-prune=4 tri2/mdl {feats} ark,s,cs:- tri2/acc.JOB",
        f"est-mllt tri2/mllt.mat {recipe.each('tri2/acc.JOB')}",
        "gmm-transform-means tri2/mllt.mat tri2/mdl tri2/mdl",
        "compose-transforms tri2/mllt.mat tri2/lda.mat tri2/lda.mat",
    )


def _train_first_pass_model(recipe: Recipe, adapted: str, power: float) -> None:
    """The first decoding pass needs a twin of tri3 for unadapted features."""
    recipe.run(
        f"ali-to-post ark:tri3/ali.JOB ark:- | gmm-acc-stats-twofeats tri3/mdl {adapted}"
        f" {pipeline(recipe, TRAIN, 'tri3')} ark,s,cs:- tri3/acc.JOB",
        f"gmm-est --power={power} --remove-low-count-gaussians=false tri3/mdl"
        f" 'gmm-sum-accs - {recipe.each('tri3/acc.JOB')} |' tri3/si.mdl",
    )
