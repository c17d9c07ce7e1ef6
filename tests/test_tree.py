import json

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from speakertree.settings import SpeakerGmms, Tree
from speakertree.study.identification import identify
from speakertree.tree.agglomerate import build_tree
from speakertree.tree.leaves import train_leaves
from speakertree.tree.search import Probe

CLUSTERS, EACH = 4, 4


def voices(seed):
    """Speakers in four clusters, with the same voices whatever the seed. Each has two sounds."""
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed)
    centres, sound = 1.2 * fixed.standard_normal((CLUSTERS, 12)), fixed.standard_normal(12)
    return {
        f"{cluster}-{n}": (
            centres[cluster]
            + 0.3 * fixed.standard_normal(12)
            + rng.choice([-1, 1], (400, 1)) * sound
            + rng.standard_normal((400, 12))
        ).astype(np.float32)
        for cluster in range(CLUSTERS)
        for n in range(EACH)
    }


def grown(frames, **settings):
    return build_tree(train_leaves(frames, SpeakerGmms(), 0), Tree(**settings))


@pytest.mark.parametrize(
    "settings", [{}, {"exact_up_to": 0, "shortlist": 3, "measuring_gaussians": 6, "max_gaussians": 12}]
)
def test_each_new_recording_reaches_its_own_leaf(settings):
    tree = grown(voices(1), **settings)
    for leaf, frames in enumerate(voices(2).values()):
        outcomes = [outcome for outcome in identify(tree, leaf, frames, 2) if outcome.test_seconds == "all"]
        assert {outcome.search: outcome.right for outcome in outcomes} == {"greedy": True, "beam": True, "flat": True}
        assert outcomes[-1].gaussians == 2 * CLUSTERS * EACH
    assert len(tree.gmms[tree.root].weights) == settings.get("max_gaussians", 2 * CLUSTERS * EACH)


def test_a_shortlisted_tree_does_not_grow_into_a_chain():
    rng = np.random.default_rng(0)
    # Each sound lasts 20 frames, as in speech, so a sample of frames holds few sounds and is easy to overfit.
    frames = {
        str(n): np.repeat(rng.standard_normal((20, 12)), 20, axis=0) + 0.5 * rng.standard_normal((400, 12))
        for n in range(200)
    }
    tree = grown(
        {name: own.astype(np.float32) for name, own in frames.items()},
        exact_up_to=0,
        measuring_gaussians=4,
        max_gaussians=4,
    )
    assert max(len(tree.path_to(leaf)) for leaf in range(200)) < 25


def test_planted_clusters_become_nodes():
    tree = grown(voices(1))
    nodes = [sorted(members) for members in tree.members]
    assert all(list(range(EACH * cluster, EACH * (cluster + 1))) in nodes for cluster in range(CLUSTERS))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_first_merge_is_equation_3_by_scikit_learn():
    frames = dict(list(voices(1).items())[2:7])
    tree, data = grown(frames), [own.astype(float) for own in frames.values()]

    def likelihood(leaves, iterations):
        parts, points = [tree.gmms[leaf] for leaf in leaves], np.vstack([data[leaf] for leaf in leaves])
        weights = np.concatenate([part.weights for part in parts]).astype(float)
        gmm = GaussianMixture(len(weights), covariance_type="diag", max_iter=iterations, tol=0, reg_covar=0)
        gmm.weights_init, gmm.means_init = weights / weights.sum(), np.vstack([part.means for part in parts])
        gmm.precisions_init = 1 / np.vstack([part.variances for part in parts])
        return gmm.fit(points).score(points) * len(points)

    distances = {
        (a, b): likelihood([a], 1) + likelihood([b], 1) - likelihood([a, b], 3) for b in range(5) for a in range(b)
    }
    assert tuple(tree.children[0]) == min(distances, key=distances.get)
    assert tree.bic[0] == pytest.approx(min(distances.values()), abs=0.2)


def test_ties_go_to_the_first_speakers_whatever_the_order_given():
    same = voices(1)["0-0"]
    leaves = train_leaves(dict.fromkeys("cab", same), SpeakerGmms(gaussians=1), 0)
    assert leaves.speakers == ["a", "b", "c"]
    assert build_tree(leaves, Tree()).children.tolist() == [[0, 1], [2, 3]]


def test_exports_and_paths():
    frames = voices(1)
    tree = grown({"it's": frames["0-0"], "a (b)": frames["0-1"], "z": frames["1-0"]})
    assert Probe(tree, frames["0-0"]).path() == [4, 3, 1]
    leaf = "[&&NHX:speakers=1:seconds=4.0:gaussians=2]"
    assert tree.to_newick().startswith(f"('z'{leaf},('a (b)'{leaf},'it''s'{leaf})node3[&&NHX:speakers=2:seconds=8.0:")
    root = json.loads(tree.to_json())["nodes"][4]
    assert (root["speakers"], root["seconds"], root["gaussians"]) == (["a (b)", "it's", "z"], 12, 6)


def test_one_speaker_is_a_tree():
    frames = voices(1)["0-0"]
    assert Probe(grown({"only": frames}), frames).path() == [0]


def test_all_leaves_scored_at_once_equal_each_alone():
    tree, frames = build_tree(train_leaves(voices(1), SpeakerGmms(), 0), Tree()), next(iter(voices(2).values()))
    alone = [Probe(tree, frames).score(leaf) for leaf in range(len(tree.speakers))]
    assert Probe(tree, frames).leaf_scores.tolist() == alone


def test_a_probe_that_continues_another_equals_one_of_all_the_frames():
    tree, frames = grown(voices(1)), voices(2)["2-1"]
    whole, continued = Probe(tree, frames), None
    for piece in np.split(frames, [37, 37, 250]):
        continued = Probe(tree, piece, continued)
        continued.descend(2)
    nodes = range(tree.root + 1)
    assert [continued.score(node) for node in nodes] == pytest.approx([whole.score(node) for node in nodes], rel=1e-6)
    assert continued.leaf_scores == pytest.approx(whole.leaf_scores, rel=1e-6)
    path = whole.path()
    evaluated = sum(len(tree.gmms[child].weights) for node in path for child in tree.children_of(node))
    assert continued.descend() == (path[-1], evaluated)
