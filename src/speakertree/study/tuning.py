"""Choose the LM weight and the word insertion cost on held-out speakers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import jiwer

from speakertree.adapt.enrolment import Enrolment
from speakertree.decode.recogniser import Recogniser, text_of
from speakertree.frontend.speech import Speech
from speakertree.hmm.model import AcousticModel
from speakertree.hmm.search import Weighting
from speakertree.parallel import thread_map
from speakertree.settings import Decoding

START = Weighting(lm_weight=16.0, word_cost=1.0)
ENCODER_LM_WEIGHT = 44.0  # an encoder's neighbouring frames say much the same, so each counts for less
WEIGHT_STEP, COST_STEP, MOST_STEPS = 1.3, 1.25, 5
MARGIN = 0.25  # a step must save this many times the square root of the errors; less is noise


def starting_point(settings: Decoding, model: AcousticModel) -> Weighting:
    cost = START.word_cost if settings.word_cost is None else settings.word_cost
    return Weighting(settings.lm_weight or (ENCODER_LM_WEIGHT if model.has_encoder else START.lm_weight), cost)


def tune(
    recogniser: Recogniser, speakers: Sequence[tuple[Speech, list[str]]], settings: Decoding
) -> tuple[Weighting, float]:
    """Walk downhill from a setting that suits most corpora. Returns the setting and its held-out WER."""
    start = starting_point(settings, recogniser.model)
    untuned = replace(recogniser, weighting=start)
    enrolments = [Enrolment(untuned, speech) for speech, _ in speakers]
    voices = thread_map(Enrolment.find_unadapted, enrolments)
    references = [text for _, texts in speakers for text in texts]

    def setting(point: tuple[int, int]) -> Weighting:
        return Weighting(round(start.lm_weight * WEIGHT_STEP ** point[0], 1), start.word_cost + COST_STEP * point[1])

    @cache
    def errors(point: tuple[int, int]) -> int:
        trial = replace(recogniser, weighting=setting(point)) if any(point) else untuned
        heard = thread_map(
            lambda s: trial.search(voices[s], enrolments[s].speech, enrolments[s].frames, quick=True),
            range(len(voices)),
        )
        counts = jiwer.process_words(references, [text_of(words) for speaker in heard for words in speaker])
        return counts.substitutions + counts.deletions + counts.insertions

    # In a list of phrases there is nothing to weigh.
    axes = (
        []
        if recogniser.language.is_grammar
        else [(0, 1)] * (settings.word_cost is None) + [(1, 0)] * (settings.lm_weight is None)
    )
    best = (0, 0)
    for axis in axes:
        for sign in (1, -1):
            origin = best
            for _ in range(MOST_STEPS):
                point = best[0] + sign * axis[0], best[1] + sign * axis[1]
                if errors(point) >= errors(best) - MARGIN * errors(best) ** 0.5:
                    break
                best = point
            if best != origin:
                break
    return setting(best), 100 * errors(best) / sum(len(text.split()) for text in references)
