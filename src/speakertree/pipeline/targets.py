"""The workflow's targets: each publishes cached results under results/<name>."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from speakertree.pipeline.cache import RESULTS, add_publisher, read_head, upstream
from speakertree.pipeline.config import STUDIES, Config
from speakertree.pipeline.plan import Plan
from speakertree.pipeline.study_plan import study_results
from speakertree.study.folds import FOLDS

Arguments = dict[str, Any]
SCORED = tuple(study for study in STUDIES if study != "identification")


def spec_path(config: Config, target: str) -> Path:
    return RESULTS / config.run_name / "jobs" / f"{target}.json"


class Targets:
    def __init__(self, config: Config) -> None:
        self.config, self.plan, self.results = config, Plan(config), RESULTS / config.run_name
        self._described: set[str] = set()
        self._results = cache(partial(study_results, self.plan))

    def describe(self, target: str) -> Path:
        """Write the descriptions of a target's job and of all that it needs, and return the first."""
        spec = spec_path(self.config, target)
        if target not in self._described:
            gather: Callable[[], Arguments] = (
                (lambda: self._study(target)) if target in SCORED else getattr(self, f"_{target}")
            )
            arguments = gather()
            after, module = arguments.pop("after", []), "study" if target in SCORED else target
            add_publisher(spec, module, self.plan.hours(self.plan.utterances), after, **arguments)
            self._described.add(target)
        return spec

    def _features_of(self, speakers: Any) -> dict[str, Path]:
        return {speaker: self.plan.features[speaker] for speaker in sorted(speakers)}

    @cached_property
    def _cast_members(self) -> set[str]:
        return {speaker for speaker, role in self.plan.corpus.main_roles().items() if role != "none"}

    def _corpus(self) -> Arguments:
        return {"corpus": self.plan.corpus, "lexicon": self.plan.inputs.lexicon}

    def _vad(self) -> Arguments:
        return {"speakers": self._features_of(self._cast_members)}

    _features = _vad

    def _speaker_gmms(self) -> Arguments:
        references = self.plan.main.cast.reference
        return {"leaves": self.plan.leaves(references, [0]) / "fold0.npz" if references else None}

    def _tree(self) -> Arguments:
        return {"tree": self.plan.main.tree}

    def _folds(self) -> Arguments:
        utterances = self.plan.utterances
        targets = sorted(speaker for cast in self.plan.casts for speaker in cast.targets)
        return {
            "population": {speaker: [u.id for u in utterances[speaker]] for speaker in self.plan.population},
            "targets": {speaker: {u.id: u.group for u in utterances[speaker]} for speaker in targets},
            "splits_per_size": self.config.selection.splits_per_size,
        }

    def _identification(self) -> Arguments:
        return {"shards": self.plan.identification}

    def _acoustic_model(self) -> Arguments:
        return {"tuned": self.plan.main.systems}

    def _alignments(self) -> Arguments:
        speakers = {speaker: self.plan.main.speaker(speaker) for speaker in sorted(self._cast_members)}
        return {"tuned": self.plan.main.candidates, "speakers": speakers}

    def _study(self, study: str) -> Arguments:
        results = self._results(study)
        texts = {speaker: self.plan.texts(speaker) for speaker, _ in results}
        return {"study": study, "results": results, "texts": texts, "seed": self.config.seed}

    @cached_property
    def _adapts(self) -> bool:
        return not {"selection", "mllr", "curve"}.isdisjoint(self.config.studies)

    def _model(self) -> Arguments:
        main = self.plan.main
        return {
            "tuned": main.candidates,
            "tree": main.tree if self._adapts else None,
            "references": main.references if self._adapts else None,
            "classes": main.classes,
            "frontend": self.plan.inputs.frontend,
            "tap": self.plan.inputs.tap,
            "projection": main.projection,
            "adaptation": self.config.adaptation,
        }

    @cached_property
    def _studies(self) -> tuple[list[str], list[str]]:
        """The studies that run, and a sentence on each that is cut short."""
        running: list[str] = []
        notes: list[str] = []
        targets = {speaker for cast in self.plan.casts for speaker in cast.targets}
        for study in (study for study in STUDIES if study in self.config.studies):
            if study == "identification":
                runs, need = bool(self.plan.population), f"two reference speakers with {len(FOLDS)} utterances each"
            else:
                scored = {speaker for speaker, _ in self._results(study)}
                runs, need = bool(scored), "a target with transcripts"
                if study != "baseline":
                    need += ", enough speech to adapt on one part and score another"
                    need += ", and references with transcripts" * (study == "selection")
                if runs and (few := sorted(targets - scored)):
                    notes.append(
                        f"The {study} study leaves out {', '.join(few)}: too little speech to adapt and score."
                    )
            running += [study] * runs
            notes += [f"The {study} study is left out: it needs {need}."] * (not runs)
        return running, notes

    def _tables(self) -> Arguments:
        studies, casts = self._studies[0], self.plan.casts
        files = [self.results / s / ("identification.tsv" if s == "identification" else "summary.tsv") for s in studies]
        return {
            "after": [self.describe(study) for study in studies] + files,
            "results": str(self.results),
            "studies": studies,
            "synthetic": self.config.is_demo,
            "excluded": self.plan.corpus.excluded,
            "audio": {u.id: u.audio for speaker in sorted(self._cast_members) for u in self.plan.utterances[speaker]},
            "speakers": [self.plan.speaker(speaker) for speaker in sorted(self._cast_members)],
            "pronouncer": casts[0].pronouncer,
            "tuned": [cast.candidates[0] for cast in casts],
        }

    def _report(self) -> Arguments:
        (studies, notes), plan = self._studies, self.plan
        first = plan.casts[0]
        has_tree = plan.main.tree is not None and studies != ["baseline"]
        published = {"corpus": "corpus/manifest.tsv", "tables": "tables/summary.tsv"} | (
            {"tree": "tree.json"} if has_tree else {}
        )
        made_by = [path for target in [*published, *studies] for path in read_head(self.describe(target))["inputs"]]
        classes = "mllr" in studies and any(system.startswith("phonetic-") for system in self.config.mllr.systems)
        return {
            "after": [
                path for target, name in published.items() for path in (self.describe(target), self.results / name)
            ],
            "results": str(self.results),
            "facts": {
                "name": self.config.run_name,
                "synthetic": self.config.is_demo,
                "frontend": plan.inputs.tap.model.name if plan.inputs.tap else "mfcc",
                "studies": studies,
                "has_tree": has_tree,
                "rotated": len(plan.casts) > 1,
                "notes": [*plan.corpus.notes, *notes],
                "versions": {name: version(name) for name in ("speakertree", "snakemake")},
                "seconds": {speaker: 3600 * plan.hours([speaker]) for speaker in plan.utterances},
                "config": self.config,
                "seed": self.config.seed,
            },
            "systems": first.systems if "baseline" in studies else first.candidates,
            "candidates": first.candidates,
            "language": first.language,
            "classes": first.classes if classes else None,
            "sentences": [text for speaker in first.targets for text in plan.texts(speaker).values()],
            "example": plan.features[(first.cast.target or first.cast.train)[0]],
            "jobs": [str(folder) for folder in upstream([Path(path) for path in made_by if not Path(path).suffix])],
        }
