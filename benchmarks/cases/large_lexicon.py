"""A made-up lexicon and trigram of the MLLR paper's size. Each step has its own process, and so its own peak."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.made_up_language import write_lexicon, write_trigram
from benchmarks.setup import Setup, emptied
from benchmarks.table import Row
from benchmarks.targets import Sample, decode, sample_targets
from benchmarks.timing import in_fresh_process, timed
from benchmarks.workflow import finished_baseline
from speakertree import store
from speakertree.corpus.lexicon import read_lexicon
from speakertree.decode.language import Language
from speakertree.decode.ngram import Ngram
from speakertree.decode.reading import read_lm
from speakertree.decode.recogniser import Recogniser
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.pipeline.runner import peak_mb

WORDS, SECONDS = 340_000, 240


def measure(setup: Setup) -> Iterator[Row]:
    run, folder = finished_baseline(setup), emptied(setup.work / "large-lexicon")
    sample = sample_targets(run, SECONDS)
    with run.plan() as plan:
        sentences = [text for speaker in plan.main.train for text in plan.texts(speaker).values()]
    words = write_lexicon(store.load(Recogniser, sample.recogniser).pronouncer, WORDS, folder / "lexicon.txt")
    counts = write_trigram(words, sentences, folder / "lm.arpa")
    yield Row(f"a made-up lexicon of {len(words):,} words", notes=f"N-grams: {' / '.join(f'{n:,}' for n in counts)}.")
    for step in (_load, _build, _decode):
        yield in_fresh_process(step, sample, folder)


def _load(sample: Sample, folder: Path) -> Row:
    trained = store.load(Recogniser, sample.recogniser).pronouncer

    def read() -> tuple[Pronouncer, Ngram]:
        pronouncer = replace(trained, lexicon=read_lexicon(folder / "lexicon.txt"))
        return pronouncer, read_lm(folder / "lm.arpa", pronouncer)

    timing, (pronouncer, ngram) = timed(read, cores=1)
    row = Row("large lexicon: load", timing, notes=f"Peak {peak_mb():.0f} MB; {len(ngram.words):,} words kept.")
    store.save(pronouncer, folder / "pronouncer.npz")
    store.save(ngram, folder / "ngram.npz")
    return row


def _build(sample: Sample, folder: Path) -> Row:
    pronouncer, ngram = store.load(Pronouncer, folder / "pronouncer.npz"), store.load(Ngram, folder / "ngram.npz")
    timing, language = timed(Language.of, ngram, pronouncer, cores=1)
    row = Row("large lexicon: build the network", timing, notes=f"Peak {peak_mb():.0f} MB.")
    recogniser = replace(store.load(Recogniser, sample.recogniser), pronouncer=pronouncer, language=language)
    store.save(recogniser, folder / "recogniser.npz")
    return row


def _decode(sample: Sample, folder: Path) -> Row:
    loading, recogniser = timed(store.load, Recogniser, folder / "recogniser.npz")
    timing, heard = timed(decode, recogniser, sample.prepare(recogniser), cores=1)
    return Row(
        f"large lexicon: decode {sample.seconds:.0f} s, one core",
        timing,
        our_wer={"tri": sample.wer(heard)},
        notes=f"Peak {peak_mb():.0f} MB; {sample.seconds / timing.wall:.1f}x real time, after {loading.wall:.1f} s to "
        "load the recogniser.",
    )
