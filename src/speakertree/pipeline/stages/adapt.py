"""One adaptation study's hypotheses for one shard of targets."""

from pathlib import Path

from speakertree import store
from speakertree.adapt.case import Adapter
from speakertree.adapt.references import References
from speakertree.decode.recogniser import Recogniser
from speakertree.pipeline.files import Speaker, best_system, read_json, read_speech, reused, write_json
from speakertree.settings import Adaptation
from speakertree.study.adaptation import run_trial
from speakertree.study.folds import Trial


def run(
    out: Path,
    tuned: list[Path],
    references: Path | None,
    classes: Path | None,
    systems: list[str],
    settings: Adaptation,
    normalise_on_all: bool,
    speakers: dict[str, tuple[Speaker, list[tuple[str, Trial]]]],
) -> None:
    """Each trial comes with its label in the `seconds` column."""
    sets = read_json(classes)["sets"] if classes else {}
    recogniser = store.load(Recogniser, best_system(tuned) / "recogniser.npz")
    adapter = Adapter(recogniser, settings, store.load(References, references) if references else None, sets)
    systems = [system for system in systems if system in sets or not system.startswith("phonetic-")]
    for key, (speaker, trials) in speakers.items():
        if reused(path := out / f"{key}.json"):
            continue
        speech, results = read_speech(speaker.features), []
        for seconds, trial in trials:
            for system, heard, model in run_trial(adapter, speech, speaker.texts, trial, systems, normalise_on_all):
                labels = {
                    "system": system,
                    "split": trial.split,
                    "adaptation_sessions": trial.sessions,
                    "seconds": seconds,
                }
                results.append({"labels": labels, "heard": heard, "model": model})
        write_json(results, path)
