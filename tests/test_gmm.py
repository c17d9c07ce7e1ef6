import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture

from planted import draw, random_mixtures
from speakertree.gmm import transforms
from speakertree.gmm.mixtures import to_blocks
from speakertree.parallel import use_threads
from speakertree.ragged import sum_by


def gaussian_scores(gmm, frames):
    return np.log(gmm.weights) + norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)


@pytest.mark.parametrize("seed", range(12))
def test_likelihoods_and_statistics_equal_the_formulas(seed):
    rng = np.random.default_rng(seed)
    mixtures = random_mixtures(rng, rng.integers(1, 11, 3), rng.integers(1, 42))
    frames, states = draw(rng, mixtures, rng.integers(1, 900))
    states[1::7] = -1
    stats, best = mixtures.accumulate(frames, states), mixtures.best_gaussians(frames, states)
    for state in range(3):
        own, rows = frames[states == state].astype(float), slice(*mixtures.offsets[state : state + 2])
        scores = gaussian_scores(mixtures[state], own)
        posteriors = np.exp(scores - logsumexp(scores, axis=1, keepdims=True))
        expected = posteriors.T @ np.hstack([np.ones((len(own), 1)), own, own**2])
        np.testing.assert_allclose(stats[rows], expected, rtol=1e-3, atol=1e-2)
        assert mixtures.log_likelihood(to_blocks(own), state) == pytest.approx(logsumexp(scores, axis=1).sum(), 1e-5)
        assert (best[states == state] == rows.start + scores.argmax(axis=1)).all()
    assert (best[states < 0] == -1).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_equals_scikit_learn():
    rng = np.random.default_rng(0)
    frames, _ = draw(rng, random_mixtures(rng, [5], 12, spread=1), 3001)
    start = random_mixtures(rng, [5], 12, spread=0.3)
    weights = start.weights.astype(float)
    seeds = {"weights_init": weights / weights.sum(), "means_init": start.means, "precisions_init": 1 / start.variances}
    theirs = GaussianMixture(5, covariance_type="diag", max_iter=4, tol=0, reg_covar=0, **seeds)
    theirs.fit(frames.astype(float))
    ours = start.fit(to_blocks(frames), 4, np.zeros(12))
    np.testing.assert_allclose(ours.weights, theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-3)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, rtol=1e-3)


def test_starved_states_stay_finite():
    mixtures = random_mixtures(np.random.default_rng(0), [4, 4], 3)
    fitted = mixtures.fit_states(np.ones((2, 3), np.float32), np.zeros(2, np.int32), 5, np.full(3, 0.01), 0)
    assert np.isfinite(fitted.packed).all()
    assert fitted.variances.min() == pytest.approx(0.01)
    assert (fitted[1].means == mixtures[1].means).all()


def test_threads_change_no_bit():
    rng = np.random.default_rng(0)
    mixtures = random_mixtures(rng, [4] * 20, 5)
    frames, states = draw(rng, mixtures, 60000)
    results = []
    for threads in (3, 1):
        use_threads(threads)
        results.append(mixtures.fit_states(frames, states, 2, np.zeros(5), 10).packed)
    assert (results[0] == results[1]).all()


def test_splitting_keeps_each_mixtures_mean_and_at_most_doubles():
    rng = np.random.default_rng(0)
    before = random_mixtures(rng, [2, 3, 4], 4)
    after = before.resize(np.array([9, 4, 2]), rng)
    assert np.diff(after.offsets).tolist() == [4, 4, 2]
    np.testing.assert_allclose(after.per_mixture(after.weights), 1, rtol=1e-6)
    for state in (0, 1):
        old, new = before[state], after[state]
        np.testing.assert_allclose(new.weights @ new.means, old.weights @ old.means, atol=1e-5)


def test_lda_finds_scikit_learns_directions():
    rng = np.random.default_rng(0)
    frames, states = draw(rng, random_mixtures(rng, [1] * 6, 8), 5000)
    frames = frames @ (np.eye(8) + 0.2 * rng.standard_normal((8, 8)))
    ours = transforms.lda(frames.T @ frames, sum_by(states, frames, 6), np.bincount(states), 3)
    theirs = LinearDiscriminantAnalysis().fit(frames, states).transform(frames)
    for d in range(3):
        assert abs(np.corrcoef(frames @ ours[:, d], theirs[:, d])[0, 1]) > 0.995


def test_mllt_undoes_a_planted_rotation():
    rng = np.random.default_rng(0)
    mixtures = random_mixtures(rng, [1] * 30, 4)
    frames, states = draw(rng, mixtures, 30000)
    total = planted = np.eye(4) + 0.25 * rng.standard_normal((4, 4))
    for _ in range(25):
        rotated = (frames @ total.T).astype(np.float32)
        total = transforms.mllt(mixtures.fit_states(rotated, states, 1, np.zeros(4), 0), rotated, states) @ total
    purity = [(matrix**2).max(axis=1) / (matrix**2).sum(axis=1) for matrix in (planted, total)]
    assert purity[0].min() < 0.95 < 0.99 < purity[1].min()


def test_fmllr_inverts_a_planted_transform_and_leaves_no_speech_alone():
    rng = np.random.default_rng(0)
    mixtures = random_mixtures(rng, [1] * 40, 6)
    frames, states = draw(rng, mixtures, 20000)
    heard = transforms.apply_affine(np.eye(6, 7) + 0.15 * rng.standard_normal((6, 7)), frames)
    restored = transforms.apply_affine(transforms.fmllr(mixtures, heard, states, 1), heard)
    assert np.abs(restored - frames).mean() < 0.03
    assert (transforms.fmllr(mixtures, heard, np.full_like(states, -1), 100) == np.eye(6, 7)).all()
    np.testing.assert_allclose(transforms.fmllr(mixtures, heard[:5], states[:5], 1e5), np.eye(6, 7), atol=0.01)
