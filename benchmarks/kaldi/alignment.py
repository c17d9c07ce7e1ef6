"""Forced alignment, and the speaker transforms that are estimated from it."""

from benchmarks.kaldi.language import SILENCE
from benchmarks.kaldi.recipe import Recipe


def training_graphs(system: str, data: str) -> str:
    return (
        f"compile-train-graphs --read-disambig-syms=lang/tags {system}/tree {system}/mdl"
        f" lang/L.fst ark:data/{data}/text ark:-"
    )


def align(recipe: Recipe, system: str, graphs: str, feats: str, out: str, boost: float, beam: int = 10) -> None:
    recipe.run(
        f"{graphs} | gmm-align-compiled --transition-scale=1.0 --acoustic-scale=0.1"
        f" --self-loop-scale=0.1 --beam={beam} --retry-beam=40"
        f" 'gmm-boost-silence --boost={boost} 1 {system}/mdl - |' ark:- {feats} ark:{out}"
    )


def speech_posteriors(model: str, alignment: str) -> str:
    return f"ali-to-post ark:{alignment} ark:- | weight-silence-post 0 {SILENCE} {model} ark:- ark:-"


def estimate_fmllr(
    recipe: Recipe, posteriors: str, model: str, data: str, feats: str, out: str, base: str = ""
) -> None:
    """Estimate speaker transforms, on top of `base` if the features already went through it."""
    recipe.run(
        f"{posteriors} | gmm-est-fmllr --spk2utt=ark:data/{data}/spk2utt {model} {feats} ark,s,cs:- ark:{out}.new"
    )
    if base:
        recipe.run(
            f"compose-transforms --b-is-affine=true ark:{out}.new ark:{base} ark:{out}.both && mv {out}.both {out}"
        )
    else:
        recipe.run(f"mv {out}.new {out}")
