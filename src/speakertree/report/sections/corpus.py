"""Who was recorded, and what was left out."""

import pandas as pd

from speakertree.report.blocks import Block, Section, Table
from speakertree.report.groups import group_speakers
from speakertree.report.run import Run
from speakertree.report.wording import MISSING, duration, plural

_ROLES = {"train": "train", "reference": "reference", "target": "target", "": "each in turn", "none": "unused"}
_MAX_LISTED = 200


def section(run: Run) -> Section:
    manifest = run.manifest
    size = f"{plural(manifest['speaker'].nunique(), 'speaker')} and {plural(len(manifest), 'utterance')}"
    roles = "Train speakers train the base model, references are the tree's leaves, and targets are the new users."
    turns = " Here the speakers took turns as targets." if run.facts["rotated"] else ""
    return Section("corpus", "The corpus", [f"{size}. {roles}{turns}", _roles(run), *_excluded(run)])


def _roles(run: Run) -> Table:
    manifest = run.manifest
    seconds = pd.Series(run.facts["seconds"])
    attributes = [name for name in ("gender", "age") if name in run.attributes]
    rows = []
    for role, label in _ROLES.items():
        if (own := manifest["role"] == role).any():
            speakers = manifest.loc[own, "speaker"].unique()
            described = [_spread(run.attributes.loc[speakers, name]) for name in attributes]
            rows.append([label, *described, f"{len(speakers):,}", f"{own.sum():,}", duration(seconds[speakers].sum())])
    header = ["Role", *map(str.capitalize, attributes), "Speakers", "Utterances", "Audio"]
    return Table("corpus", "Speakers by role", header, rows, text_columns=1 + len(attributes))


def _spread(values: pd.Series) -> str:
    numbers = pd.to_numeric(values[values != ""], errors="coerce")
    if len(numbers) and numbers.notna().all():
        return f"{numbers.min():g}" if numbers.nunique() == 1 else f"{numbers.min():g} to {numbers.max():g}"
    return ", ".join(f"{label}: {len(members)}" for label, members in group_speakers(values).items()) or MISSING


def _excluded(run: Run) -> list[Block]:
    excluded = run.text("tables/excluded")
    if excluded.empty:
        return ["No utterance was excluded."]
    reasons = excluded["reason"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    listed = excluded[["utterance", "audio", "reason"]].head(_MAX_LISTED).to_numpy().tolist()
    note = f"The first {_MAX_LISTED} only; tables/excluded.tsv has them all." if len(excluded) > _MAX_LISTED else ""
    return [
        f"Left out of some or all stages: {plural(len(excluded), 'utterance')}. "
        f"The commonest reason, for {reasons.iloc[0]:,}: {str(reasons.index[0]).rstrip('.')}.",
        Table(
            "excluded", "Excluded utterances", ["Utterance", "Audio", "Reason"], listed, 3, note, folded=len(listed) > 5
        ),
    ]
