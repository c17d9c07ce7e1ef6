"""The language model that recognises the targets, and the one that tuning uses."""

from pathlib import Path

from speakertree import store
from speakertree.decode.interpolate import best_weight, interpolate
from speakertree.decode.kneser_ney import kneser_ney
from speakertree.decode.language import Language
from speakertree.decode.ngram import Ngram, has_seen, one_of
from speakertree.decode.reading import read_lm
from speakertree.errors import UserError
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.pipeline.sources import SourceFile
from speakertree.settings import LanguageModel


def run(
    out: Path,
    pronouncer: Path,
    lm: SourceFile | None,
    sentences: list[str],
    held_out: list[str],
    is_list: bool,
    settings: LanguageModel,
) -> None:
    """`sentences` and `held_out` are the non-targets' transcripts; tuning is on the speakers of the second."""
    spelling = store.load(Pronouncer, pronouncer)

    def own(text: list[str]) -> Ngram:
        return kneser_ney(text, spelling.lexicon, settings.order)

    if lm is None:
        final = one_of(sentences + held_out) if is_list else own(sentences + held_out)
        for_tuning = final if is_list else own(sentences)
    else:
        final = for_tuning = read_lm(lm.checked(), spelling)
        if has_seen(final, held_out):  # it would look better than it is, and get too much weight
            for_tuning = kneser_ney(sentences, final.words, final.order)
        if settings.interpolate and final.order:
            weight = best_weight(own(sentences), for_tuning, held_out) if held_out else 0.5
            for_tuning = interpolate(own(sentences), for_tuning, weight)
            final = interpolate(own(sentences + held_out), final, weight)
    if not any(word in spelling for word in final.words):
        raise UserError(f"The model can't pronounce any word of the language model. {spelling.remedy}")
    store.save(final, out / "ngram.npz")
    store.save(Language.of(final, spelling), out / "language.npz")
    if for_tuning is not final:
        store.save(Language.of(for_tuning, spelling), out / "tuning.npz")
