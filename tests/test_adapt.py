from dataclasses import replace

import numpy as np
import pytest

from planted import draw, random_mixtures
from speakertree.adapt.map import map_adapt, scale_variances
from speakertree.adapt.mllr import mllr
from speakertree.adapt.regression import Classes, automatic_classes, phonetic_classes
from speakertree.gmm.transforms import apply_affine

DIM = 6


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def model(rng):
    return random_mixtures(rng, [1] * 80, DIM)


def random_transform(rng):
    return np.eye(DIM, DIM + 1) + 0.2 * rng.standard_normal((DIM, DIM + 1))


def test_map_recovers_a_planted_shift_and_weighs_the_prior_as_tau_frames(rng, model):
    truth = replace(model, means=model.means + 1, variances=2 * model.variances)
    frames, states = draw(rng, truth, 200_000)
    states[states == 0] = -1
    stats = model.accumulate(frames, states)
    adapted = map_adapt(model, stats, 1, variance_tau=1)
    np.testing.assert_allclose(adapted.means[1:], truth.means[1:], atol=0.2)
    np.testing.assert_allclose(adapted.variances[1:], truth.variances[1:], rtol=0.15)
    assert (adapted.means[0] == model.means[0]).all()
    halfway = map_adapt(model, stats, stats[1, 0]).means[1]
    np.testing.assert_allclose(halfway, (model.means[1] + frames[states == 1].mean(axis=0)) / 2, atol=1e-3)


def test_map_recovers_planted_weights(rng):
    model = random_mixtures(rng, [2], DIM, spread=9)
    stats = model.accumulate(*draw(rng, replace(model, weights=[0.9, 0.1]), 5000))
    np.testing.assert_allclose(map_adapt(model, stats, 1, weight_tau=1).weights, [0.9, 0.1], atol=0.02)


def test_variance_scaling_recovers_planted_factors(rng, model):
    factors = np.linspace(0.5, 2, DIM)
    stats = model.accumulate(*draw(rng, replace(model, variances=model.variances * factors), 30000))
    np.testing.assert_allclose(scale_variances(model, stats, 1).variances, model.variances * factors, rtol=0.03)


def test_mllr_recovers_a_planted_transform_even_for_unseen_gaussians(rng, model):
    truth = replace(model, means=apply_affine(random_transform(rng), model.means))
    frames, states = draw(rng, truth, 40000)
    adapted, used = mllr(
        model, model.accumulate(frames, np.where(states < 60, states, -1)), Classes.single(model), 1000
    )
    np.testing.assert_allclose(adapted.means, truth.means, atol=0.08)
    assert used == {"full": 1, "block": 0, "bias": 0}


def test_classes_recover_a_transform_each_and_starved_ones_fall_back(rng, model):
    paths = {"a": ["vowel", "open"], "i": ["vowel", "close"], "s": ["fricative"]}
    units = np.arange(80) // 20
    classes = phonetic_classes(units, ["<sil>", "a", "i", "s"], paths)
    vowels, others = (apply_affine(random_transform(rng), model.means) for _ in range(2))
    truth = replace(model, means=np.where(np.isin(units, [1, 2])[:, None], vowels, others))
    frames, states = draw(rng, truth, 80000)

    def adapt(*counts):
        kept = np.concatenate([np.flatnonzero(units[states] == unit)[:count] for unit, count in enumerate(counts)])
        return mllr(model, model.accumulate(frames[kept], states[kept]), classes, 1000)

    adapted, used = adapt(15000, 15000, 0, 15000)  # "i" is never heard, and inherits from the vowels
    np.testing.assert_allclose(adapted.means, truth.means, atol=0.2)
    assert used == {"full": 4, "block": 0, "bias": 0}
    assert adapt(60, 2000, 2000, 400)[1] == {"full": 2, "block": 1, "bias": 1}
    adapted, used = adapt(5, 5, 5, 5)
    assert (adapted.means == model.means).all()
    assert sum(used.values()) == 0


def test_a_bias_or_block_transform_changes_only_its_own_entries(rng, model):
    stats = model.accumulate(*draw(rng, replace(model, means=apply_affine(random_transform(rng), model.means)), 500))
    for min_frames, changed in ((1000, np.kron(np.eye(3), np.ones((2, 2)))), (5000, np.zeros((DIM, DIM)))):
        moved = mllr(model, stats, Classes.single(model), min_frames)[0].means - model.means
        change = np.linalg.lstsq(np.c_[model.means, np.ones(80)], moved)[0]
        assert ((np.abs(change[:DIM]) > 1e-5) == changed).all()
        assert np.abs(change[DIM]).min() > 1e-4


def test_a_prior_shrinks_toward_the_identity(rng, model):
    stats = model.accumulate(*draw(rng, replace(model, means=model.means + 1), 4000))
    shrunk, _ = mllr(model, stats, Classes.single(model), 1000, prior_frames=4000)
    assert (shrunk.means - model.means).mean() == pytest.approx(0.5, abs=0.05)


def test_automatic_classes_find_planted_groups(rng, model):
    groups = np.arange(80) % 4
    classes = automatic_classes(replace(model, means=model.means + 40 * np.eye(4, DIM)[groups] * [1, 2, 3, 4, 1, 1]), 4)
    assert len(set(zip(groups, classes.leaf, strict=True))) == len(set(classes.leaf)) == 4
