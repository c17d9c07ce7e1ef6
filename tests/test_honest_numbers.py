"""A model knows only what the study says that it knows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from speakertree import api, store
from speakertree.adapt.case import Adapter
from speakertree.adapt.enrolment import Enrolment
from speakertree.adapt.references import References
from speakertree.adapt.voices import soft_weights
from speakertree.corpus.audio import read_audio
from speakertree.corpus.clips import Clip
from speakertree.decode.language import Language
from speakertree.decode.ngram import Ngram
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.pipeline.config import DEMO
from speakertree.pipeline.sources import SourceFile
from speakertree.pipeline.stages import language
from speakertree.settings import LanguageModel
from speakertree.study.adaptation import first_seconds, run_trial
from speakertree.study.folds import Trial

RUN = Path(__file__).with_name("stored") / "format-1-run"
DEMO_ROWS = pd.read_csv(DEMO / "corpus.csv")
SAID = DEMO_ROWS.query("speaker == 'target02' and session == 1").head(12)


@pytest.fixture(scope="module")
def model():
    return api.load(RUN)


def test_so_many_seconds_cuts_an_utterance_after_its_last_whole_word(model):
    rows = DEMO_ROWS.query("speaker == 'adult01' and session == 1 and text in ['plato', 'lupa', 'mesa', 'gato']")
    clips = [read_audio(DEMO / row.audio, 16000, row.start, row.end) for row in rows.itertuples()]
    whole = Enrolment(model.recogniser, model.frontend.analyse("u", np.concatenate(clips)), [" ".join(rows["text"])])
    two_words = (len(clips[0]) + len(clips[1])) / 16000
    cut = first_seconds(whole, two_words + 0.3)
    assert cut.texts == [" ".join(rows["text"][:2])]
    assert two_words - 0.3 < cut.speech.seconds <= two_words
    assert first_seconds(whole, 100) is whole
    assert len(first_seconds(whole, 0.05).speech) == 0


def test_a_hypothesis_owes_nothing_to_test_transcripts_or_other_test_audio(model):
    speech, _ = model.frontend.extract(
        Clip(r.utterance, str(DEMO / r.audio), r.start, r.end) for r in SAID.itertuples()
    )
    adapter = Adapter(model.recogniser, references=store.load(References, RUN / "references.npz"))
    texts, adapt, test = dict(zip(speech.ids, SAID["text"], strict=True)), speech.ids[:4], speech.ids[4:]

    def heard(speech, texts, test):
        trial = Trial("1", "1", adapt, test)
        return [own for _, own, _ in run_trial(adapter, speech, texts, trial, ["none", "tree", "recommended"])]

    together = heard(speech, texts, test)
    for name in test:
        alone = heard(speech.named([*adapt, name]), texts | {name: "gato gato"}, [name])
        assert alone == [{name: own[name]} for own in together]


@pytest.mark.parametrize(("held_out", "stand_in"), [("a b", True), ("b b a", False)])
def test_tuning_never_uses_an_lm_that_has_seen_its_sentences(tmp_path, held_out, stand_in):
    unigrams = "-99 <s> -1\n-0.5 </s>\n-0.5 a -1\n-0.5 b -1\n"
    bigrams = "-0.1 <s> a\n-0.1 a b\n-0.1 b </s>\n"
    arpa = f"\\data\\\nngram 1=4\nngram 2=3\n\n\\1-grams:\n{unigrams}\n\\2-grams:\n{bigrams}\n\\end\\\n"
    (tmp_path / "lm.arpa").write_text(arpa)
    store.save(Pronouncer.from_words(["abc"], "letters"), tmp_path / "units.npz")
    given = tmp_path, tmp_path / "units.npz", SourceFile.at(tmp_path / "lm.arpa", "lm"), ["b c", "a"], [held_out], False
    language.run(*given, LanguageModel())
    assert (tmp_path / "tuning.npz").exists() == stand_in
    assert store.load(Language, tmp_path / "language.npz").words == ["a", "b"]
    language.run(*given, LanguageModel(interpolate=True))
    assert np.isfinite(store.load(Ngram, tmp_path / "ngram.npz").sentence_cost(["b", "c"]))


def test_soft_weights_count_as_so_many_speakers():
    closeness = np.random.default_rng(0).standard_normal(100)
    weights = soft_weights(closeness, 18)
    assert (weights.sum(), weights.sum() ** 2 / (weights @ weights)) == pytest.approx((18, 18), rel=1e-3)
    assert (np.argsort(weights) == np.argsort(closeness)).all()
