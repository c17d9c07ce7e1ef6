"""The jobs that decode the targets, for each study."""

from collections.abc import Mapping
from pathlib import Path
from statistics import median_high
from typing import Any

from speakertree.pipeline.cache import add_job, stage_key
from speakertree.pipeline.cast_plan import CastPlan
from speakertree.pipeline.plan import Plan
from speakertree.study.folds import Trial, all_splits, first_half

SHARD_HOURS = 0.25
Results = list[tuple[str, Path]]  # each scored target, with a file of its hypotheses
Labelled = list[tuple[str, Trial]]  # each trial, with its entry in the `seconds` column


def _without_folders(task: Any) -> Any:
    """The task with each features file reduced to its name, which is its key."""
    if isinstance(task, Path):
        return task.name
    if isinstance(task, dict):
        return {name: _without_folders(value) for name, value in task.items()}
    return [_without_folders(part) for part in task] if isinstance(task, tuple) else task


def _scatter(plan: Plan, stage: str, tasks: Mapping[str, Any], **shared: Any) -> Results:
    """Jobs over shards of targets. A speaker's key ignores the shard that they fall in."""
    results: Results = []
    for shard in plan.shards(list(tasks), SHARD_HOURS):
        keys = {speaker: stage_key(stage, shared, _without_folders(tasks[speaker])) for speaker in shard}
        folder = add_job(stage, plan.hours(shard), speakers={keys[s]: tasks[s] for s in shard}, **shared)
        results += [(speaker, folder / f"{key}.json") for speaker, key in keys.items()]
    return results


def _trials(plan: Plan, study: str, speaker: str) -> list[Trial]:
    own, mllr, texts = plan.utterances[speaker], plan.config.mllr, plan.texts(speaker)
    groups, lengths = {u.id: u.group for u in own}, {u.id: u.seconds for u in own}
    if study == "selection":
        trials = all_splits(groups, plan.config.selection.splits_per_size)
    else:
        trials = first_half(groups, lengths, mllr.adaptation_seconds, mllr.test_seconds)
    return [trial for trial in trials if not texts.keys().isdisjoint(trial.test)]


def _curves(plan: Plan, trials: Mapping[str, Trial]) -> dict[str, Labelled]:
    """Points beyond what the median target has to adapt on are left out, since they would only repeat `all`."""
    lengths = {utterance.id: utterance.seconds for utterance in plan.corpus.utterances}
    limit = median_high(trial.seconds or sum(lengths[name] for name in trial.adapt) for trial in trials.values())
    amounts = [seconds for seconds in sorted(set(plan.config.curve.seconds)) if seconds < limit]
    return {
        speaker: [*((f"{seconds:g}", trial._replace(seconds=seconds)) for seconds in amounts), ("all", trial)]
        for speaker, trial in trials.items()
    }


def _adapted(plan: Plan, cast: CastPlan, study: str, trials: Mapping[str, Labelled]) -> Results:
    from speakertree.adapt.methods import check_method, uses_references  # it brings numba

    if study == "selection" and not cast.references:
        return []
    config, systems = plan.config, list(dict.fromkeys(getattr(plan.config, study).systems))
    references = cast.references if any(map(uses_references, systems)) else None
    for system in systems:
        check_method(system, references is not None)
    return _scatter(
        plan,
        "adapt",
        {speaker: (cast.speaker(speaker), trials[speaker]) for speaker in cast.targets if speaker in trials},
        tuned=cast.candidates,
        references=references,
        classes=cast.classes if any(system.startswith("phonetic-") for system in systems) else None,
        systems=systems,
        settings=config.adaptation,
        normalise_on_all=study == "mllr" and config.mllr.normalise_on_all,
    )


def decoded(plan: Plan, cast: CastPlan, tuned: Path) -> Results:
    return _scatter(plan, "decode", {speaker: cast.features[speaker] for speaker in cast.targets}, tuned=tuned)


def _baseline(plan: Plan, cast: CastPlan) -> Results:
    results = [result for tuned in cast.systems for result in decoded(plan, cast, tuned)]
    if plan.encoder and plan.config.encoder.stock:
        results += plan.encoder.stock(cast.targets).items()
    return results


def study_results(plan: Plan, study: str) -> Results:
    """In order of speaker; empty where the study can't run."""
    if study == "baseline":
        results = [result for cast in plan.casts for result in _baseline(plan, cast)]
    else:
        trials = {s: own for cast in plan.casts for s in cast.targets if (own := _trials(plan, study, s))}
        labelled = {speaker: [("", trial) for trial in own] for speaker, own in trials.items()}
        if study == "curve" and trials:
            labelled = _curves(plan, {speaker: own[0] for speaker, own in trials.items()})
        results = [result for cast in plan.casts for result in _adapted(plan, cast, study, labelled)]
    return sorted(results, key=lambda result: result[0])
