"""The adaptation methods. To add one, write a function here and name it in the config."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from speakertree.adapt.case import Adapted, Case
from speakertree.adapt.map import map_adapt, scale_variances
from speakertree.adapt.mllr import mllr
from speakertree.adapt.voices import from_voices
from speakertree.corpus.problems import suggestion
from speakertree.decode.recogniser import Voice
from speakertree.errors import UserError

Method = Callable[[Case], Adapted]
Use = Literal["needed", "optional", "unused"]
METHODS: dict[str, Method] = {}
REFERENCES: dict[str, Use] = {}
_CLASS_SET = re.compile(r"auto-[1-9]\d{0,2}|phonetic-[123]")


def method(*names: str, references: Use = "unused") -> Callable[[Method], Method]:
    def register(function: Method) -> Method:
        METHODS.update(dict.fromkeys(names, function))
        REFERENCES.update(dict.fromkeys(names, references))
        return function

    return register


def check_method(name: str, has_references: bool) -> None:
    if name not in METHODS and not _CLASS_SET.fullmatch(name):
        raise UserError(f"There is no adaptation method '{name}'.{suggestion(name, METHODS)} See docs/methods.md.")
    if REFERENCES.get(name) == "needed" and not has_references:
        raise UserError(f"The method '{name}' needs reference speakers with transcripts, and this run has none.")


def uses_references(name: str) -> bool:
    return REFERENCES.get(name, "unused") != "unused"


def adapt(name: str, case: Case) -> Adapted:
    check_method(name, case.adapter.references is not None)
    if not case.enrolment.speech.active.any():
        return Adapted(
            case.adapter.recogniser.stranger(), summary="none: no speech was found, so the model is unadapted"
        )
    return METHODS[name](case) if name in METHODS else by_classes(case, name)


def _map(case: Case, voice: Voice, stats: np.ndarray | None = None) -> Voice:
    settings, stats = case.adapter.settings, case.enrolment.transcribed.stats(voice) if stats is None else stats
    variance_tau, weight_tau = (settings.tau if on else None for on in (settings.map_variances, settings.map_weights))
    return voice.with_mixtures(map_adapt(voice.mixtures, stats, settings.tau, variance_tau, weight_tau))


@method("none", "base")
def unadapted(case: Case) -> Adapted:
    return Adapted(case.enrolment.unadapted)


# Borský and Pollák


@method("global")
def global_mllr(case: Case) -> Adapted:
    return case.globally


def by_classes(case: Case, name: str, prior_frames: float = 0.0) -> Adapted:
    """The paper's second step. The root is estimated again, so that a starved class has a parent to fall back on."""
    voice, classes = case.enrolment.unadapted, case.adapter.classes(name)
    mixtures, used = mllr(voice.mixtures, case.global_stats, classes, case.adapter.settings.min_frames, prior_frames)
    return Adapted(voice.with_mixtures(mixtures), transforms=used)


# Becerril et al.


def _node(case: Case, node: int) -> Adapted:
    """The system after MAP on the speech of a node's speakers."""
    references = case.references
    weights = np.bincount(references.tree.members[node], minlength=len(references.tree.speakers))
    mixtures = map_adapt(references.plain.mixtures, references.plain.stats(weights), case.adapter.settings.tau)
    return Adapted(case.enrolment.unadapted.with_mixtures(mixtures), node, case.probe.path())


@method("root", references="needed")
def root(case: Case) -> Adapted:
    return _node(case, case.references.tree.root)


@method("node", references="needed")
def node_by_gmm(case: Case) -> Adapted:
    return _node(case, max(case.probe.path(), key=case.probe.score))


@method("node-depth", references="needed")
def node_by_depth(case: Case) -> Adapted:
    return _node(case, case.probe.path()[: case.adapter.settings.depth + 1][-1])


@method("root+map", references="needed")
def root_then_map(case: Case) -> Adapted:
    seed = root(case)
    return replace(seed, voice=_map(case, seed.voice))


@method("node+map", references="needed")
def node_by_alignment_then_map(case: Case) -> Adapted:
    seeds = [_node(case, node) for node in case.probe.path()]
    costs = np.array([case.enrolment.transcribed.align(seed.voice).cost for seed in seeds])
    seed = seeds[costs[:, np.isfinite(costs).all(axis=0)].sum(axis=1).argmin()]
    return replace(seed, voice=_map(case, seed.voice))


# Beyond the papers


@method("map")
def map_alone(case: Case) -> Adapted:
    return Adapted(_map(case, case.enrolment.unadapted, case.stats))


@method("fmllr")
def fmllr(case: Case) -> Adapted:
    voice = case.enrolment.unadapted
    return Adapted(case.enrolment.transcribed.fmllr(voice, voice.mixtures))


@method("mllr-prior")
def shrunk_mllr(case: Case) -> Adapted:
    """Eight classes, each shrunk toward its parent."""
    return by_classes(case, "auto-8", case.adapter.settings.prior_frames)


@method("mllr+variances")
def mllr_then_variances(case: Case) -> Adapted:
    means = shrunk_mllr(case)
    scaled = scale_variances(means.voice.mixtures, case.global_stats, case.adapter.settings.prior_frames)
    return replace(means, voice=means.voice.with_mixtures(scaled))


@method("mllr+map")
def mllr_then_map(case: Case) -> Adapted:
    means = shrunk_mllr(case)
    return replace(means, voice=_map(case, means.voice))


@method("unsupervised")
def unsupervised(case: Case) -> Adapted:
    """Shrunk MLLR on the words of a first pass."""
    voice, settings = case.enrolment.unadapted, case.adapter.settings
    stats = case.enrolment.guessed(voice).stats(voice)
    mixtures, used = mllr(
        voice.mixtures, stats, case.adapter.classes("auto-2"), settings.min_frames, settings.prior_frames
    )
    return Adapted(voice.with_mixtures(mixtures), transforms=used)


@method("tree", references="needed")
def tree(case: Case) -> Adapted:
    return from_voices(case, weighted=True, transcripts=False)


@method("uniform", references="needed")
def uniform(case: Case) -> Adapted:
    return from_voices(case, weighted=False, transcripts=False)


@method("tree+adapt", references="needed")
def tree_then_adapt(case: Case) -> Adapted:
    return from_voices(case, weighted=True, transcripts=True)


@method("uniform+adapt", references="needed")
def uniform_then_adapt(case: Case) -> Adapted:
    return from_voices(case, weighted=False, transcripts=True)


@method("recommended", references="optional")
def recommended(case: Case) -> Adapted:
    return tree_then_adapt(case)
