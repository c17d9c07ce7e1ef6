"""Our method: a model from the references who sound most like the speaker, then the speaker's own words.

docs/methods.md gives the equations, and what else was tried.
"""

from dataclasses import replace

import numpy as np

from speakertree.adapt.case import Adapted, Case
from speakertree.adapt.evidence import Evidence
from speakertree.adapt.map import map_adapt, shift_groups
from speakertree.adapt.mllr import mllr
from speakertree.adapt.references import References, deviations, refit
from speakertree.decode.recogniser import Voice
from speakertree.tree.search import Probe

CANDIDATES = 256  # the likeliest leaves; the rest get no weight
RIDGE, SATURATION = 1000.0, 40.0  # the regression's prior, and the frames beyond which a state counts no more
GMM_SHARE = 0.5  # of the evidence, beside the regression's
NEIGHBOURS, NEIGHBOUR_SHARE = 18, 0.3  # the effective number of references, and the most as a share of all
MLLR_CLASSES = "auto-8"
MLLR_PRIOR, SHIFT_PRIORS = 500.0, (100.0, 100.0, 60.0)  # frames; the shifts are per unit, its state and tied state
VARIANCE_TAU, WEIGHT_TAU = 30.0, 5.0


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-12)


def soft_weights(closeness: np.ndarray, effective: float) -> np.ndarray:
    """exp(sharpness * closeness), so sharp that (sum w)^2 / sum w^2 = `effective`, and scaled to sum to that."""
    low, high = 0.0, 50.0
    for _ in range(30):
        sharpness = (low + high) / 2
        weights = np.exp(sharpness * (closeness - closeness.max()))
        low, high = (sharpness, high) if weights.sum() ** 2 / (weights @ weights) > effective else (low, sharpness)
    return weights * weights.sum() / (weights @ weights)


def leaf_weights(references: References, probe: Probe, stats: np.ndarray) -> np.ndarray:
    """Weigh the leaves by their GMM's likelihood, and by how much of the speaker's deviation theirs explain."""
    scores = probe.leaf_scores
    near = np.argsort(-scores, kind="stable")[:CANDIDATES]
    sums, counts = deviations(references.fitted.mixtures, stats, references.groups)
    trust = np.sqrt(counts / (1 + counts / SATURATION))
    theirs = (references.signatures[near] * trust).reshape(len(near), -1)
    own = (sums / np.maximum(counts, 1e-3) * trust).ravel()
    explained = np.linalg.solve(theirs @ theirs.T + RIDGE * np.eye(len(near)), theirs @ own)
    closeness = _standardised(_standardised(explained) + GMM_SHARE * _standardised(scores[near]))
    weights = np.zeros(len(scores))
    weights[near] = soft_weights(closeness, max(1, min(NEIGHBOURS, NEIGHBOUR_SHARE * len(near))))
    return weights


def _nearest(case: Case, voice: Voice, words: Evidence) -> Adapted:
    references = case.references
    weights = leaf_weights(references, case.probe, words.stats(voice))
    tree = references.tree
    path = tree.path_to(int(weights.argmax()))
    node = [node for node in path if weights[tree.members[node]].sum() >= weights.sum() / 2][-1]
    mixtures = refit(voice.mixtures, references.fitted.stats(weights), references.classes)
    return Adapted(voice.with_mixtures(mixtures), node, path)


def from_voices(case: Case, weighted: bool, transcripts: bool) -> Adapted:
    """Every step has a prior, so the model moves only as far as the amount of speech supports."""
    voice, steps = case.population_voice, []
    if transcripts and voice.transform is not None:  # `sat` made its transform from guessed words
        voice, steps = case.words.fmllr(voice, voice.mixtures), ["fMLLR"]
    start = Adapted(voice)
    if weighted and case.adapter.references:
        start = _nearest(case, voice, case.words if transcripts else case.guesses)
        steps.append("the nearest references")
    if not transcripts:
        return start
    voice, tying = start.voice, case.adapter.recogniser.model.tying
    classes, min_frames = case.adapter.classes(MLLR_CLASSES), case.adapter.settings.min_frames
    mixtures, used = mllr(voice.mixtures, case.words.stats(voice), classes, min_frames, MLLR_PRIOR)
    voice, steps = voice.with_mixtures(mixtures), steps + ["MLLR"] * any(used.values())
    if len(case.enrolment.transcribed.frames):  # MAP on guessed words would only learn their errors
        stats = case.enrolment.transcribed.stats(voice)
        levels = tying.mixture_units, tying.mixture_roots, np.arange(len(mixtures))
        for groups, prior in zip(levels, SHIFT_PRIORS, strict=True):
            mixtures = shift_groups(mixtures, stats, groups, prior)
        voice = voice.with_mixtures(map_adapt(mixtures, stats, case.adapter.settings.tau, VARIANCE_TAU, WEIGHT_TAU))
        steps.append("structural MAP")
    return replace(start, voice=voice, transforms=used, summary=", then ".join(steps) or "normalisation only")
