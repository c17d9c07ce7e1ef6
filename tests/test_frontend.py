import numpy as np
import pytest
import python_speech_features as psf
from scipy import ndimage
from scipy.signal import lfilter

from speakertree.frontend import mfcc
from speakertree.frontend.extract import Frontend
from speakertree.frontend.normalise import moments, normalise, normalise_each, typical
from speakertree.frontend.speech import Speech, delta_projection, project
from speakertree.frontend.vad import divergence

RATE = 16000
FRONTEND = Frontend(RATE, {})


def vowel(seconds, formants=(600, 1200, 2500)):
    signal = (np.arange(int(seconds * RATE)) % 100 == 0).astype(float)
    for hertz in formants:
        signal = lfilter([1], [1, -2 * 0.97 * np.cos(2 * np.pi * hertz / RATE), 0.97**2], signal)
    return 0.1 * signal / signal.std()


def recording(spans, seconds, noise, seed=0):
    samples = noise * np.random.default_rng(seed).standard_normal(seconds * RATE)
    truth = np.zeros(seconds * 100 - 2, bool)
    for start, end in spans:
        samples[int(start * RATE) :][: int((end - start) * RATE)] += vowel(end - start)
        truth[int(start * 100) : int(end * 100)] = True
    return samples.astype(np.float32), truth


def assert_finds(samples, truth):
    active = FRONTEND.analyse("u", samples).active
    near_speech = np.convolve(truth, np.ones(21), "same") > 0
    assert active[truth].mean() > 0.98
    assert active[~near_speech].mean() < 0.02


@pytest.mark.parametrize(("rate", "fft"), [(16000, 512), (8000, 256)])
def test_mfcc_equals_python_speech_features(rate, fft):
    samples, _ = recording([(0.5, 1.5)], 3, 0.01)
    ours = mfcc.cepstra(mfcc.band_powers(samples, rate))
    theirs = psf.mfcc(samples.astype(float), rate, nfft=fft, winfunc=np.hamming)
    assert len(theirs) - len(ours) in (0, 1)  # the library pads a last frame
    np.testing.assert_allclose(ours, theirs[: len(ours)], atol=5e-3)


def test_deltas_equal_python_speech_features_and_stop_at_utterance_ends():
    frames = np.random.default_rng(0).standard_normal((70, 13)).astype(np.float32)
    ours = project(frames, np.array([0, 30, 70]), delta_projection(13))[:30]
    deltas = psf.delta(frames[:30], 2)
    np.testing.assert_allclose(ours[:, :26], np.hstack([frames[:30], deltas]), atol=1e-5)
    np.testing.assert_allclose(ours[2:-2, 26:], psf.delta(deltas, 2)[2:-2], atol=1e-5)


@pytest.mark.parametrize("gain", [1, 1e-4])
@pytest.mark.parametrize("spans", [[(1, 1.75), (3, 3.5)], [(0, 0.75), (2, 2.5)]], ids=["pause first", "speech first"])
def test_vad_finds_speech_in_noise(spans, gain):
    samples, truth = recording(spans, 5, 0.005)
    assert_finds(gain * samples, truth)


@pytest.mark.parametrize("frames", [1, 3, 140, 700])
@pytest.mark.parametrize("order", [0, 3])
def test_divergence_equals_scipys_filters(frames, order):
    bands = np.exp(3 * np.random.default_rng(frames).standard_normal((frames, 26))).astype(np.float32)
    live = np.arange(frames) % 400 < 380
    smooth = ndimage.uniform_filter1d(bands, 9, axis=0)
    smooth[ndimage.maximum_filter1d(~live, 9)] = np.inf
    noise = ndimage.minimum_filter1d(smooth, 301, axis=0, mode="nearest")
    ratios = ndimage.maximum_filter1d(bands, 2 * order + 1, axis=0, mode="nearest") / noise
    np.testing.assert_allclose(divergence(bands, live, order), 10 * np.log10(ratios.mean(axis=1).clip(1)), atol=1e-4)


def test_vad_follows_noise_that_grows():
    samples, truth = recording([(1, 1.5), (18, 18.5)], 20, np.geomspace(0.001, 0.008, 20 * RATE))
    assert_finds(samples, truth)


def test_digital_silence_is_neither_speech_nor_the_noise_level():
    samples, truth = recording([(2, 2.5)], 4, 0.005)
    samples[:RATE] = 0
    assert_finds(samples, truth)
    energy = FRONTEND.analyse("u", samples).frames[:, 0]
    assert energy[:90].min() > energy.max() - 15


def test_a_word_between_digital_silences_is_found():
    samples, truth = recording([(1, 1.5)], 3, 0)
    assert FRONTEND.analyse("u", samples).active[truth].mean() > 0.9


@pytest.mark.parametrize("samples", [np.zeros(RATE), recording([], 4, 0.05)[0], np.ones(10)])
def test_no_speech_gives_finite_features_and_no_activity(samples):
    speech = FRONTEND.analyse("u", samples.astype(np.float32))
    assert np.isfinite(speech.frames).all()
    assert not speech.active.any()


def test_normalisation_removes_gain_and_ignores_the_rest_of_the_batch():
    loud = [FRONTEND.analyse(str(n), recording([(0.5, 1.5)], 2, 0.005, n)[0]) for n in range(2)]
    quiet = FRONTEND.analyse("0", recording([(0.5, 1.5)], 2, 0.005)[0] / 100)
    prior, nothing = typical(loud), np.zeros((3, 13))
    alone = normalise(quiet, moments(quiet), prior).frames
    np.testing.assert_allclose(normalise_each(Speech.join(loud), nothing, prior).take([0]).frames, alone, atol=1e-2)
