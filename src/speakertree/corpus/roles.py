"""Who trains, who is a reference and who is a target."""

import hashlib
import re
from collections.abc import Collection, Iterable

from speakertree.corpus.layouts.listing import Entry
from speakertree.corpus.manifest import Cast
from speakertree.corpus.problems import refuse
from speakertree.corpus.selection import Speakers, select_speakers
from speakertree.corpus.settings import Roles
from speakertree.errors import UserError

_ROLE_WORDS = {"train": "train", "reference": "reference", "target": "target", "test": "target", "none": "none"}
_PART_ROLES = {"train": "train", "reference": "reference", "test": "target", "dev": "none"}


def declared_roles(entries: list[Entry], problems: list[str]) -> dict[str, str]:
    """The role that the corpus itself gives each speaker, if any: by name, or by being in a train or test part."""
    implied = {part: _role_of_part(part) for part in {entry.attributes.get("part", "") for entry in entries}}
    # A lone folder that happens to be called train or test divides nobody.
    parts_divide = len(set(implied.values())) > 1
    origins: dict[str, dict[str, str]] = {}
    for entry in entries:
        role = _ROLE_WORDS.get(entry.role.lower())
        if entry.role and not role:
            problems.append(f"{entry.origin}: '{entry.role}' is not a role. Write train, reference, target or none.")
        elif role := role or (implied[entry.attributes.get("part", "")] if parts_divide else None):
            origins.setdefault(entry.speaker, {}).setdefault(role, entry.origin)

    for speaker, given in origins.items():
        problems += [
            f"{given['target']}: speaker '{speaker}' is a target here, but {other} in {given[other]}. A target must be "
            "new to the models: give the speaker one role or, if these are two people, two IDs."
            for other in ("train", "reference")
            if "target" in given and other in given
        ]
    return {speaker: next(role for role in _ROLE_WORDS if role in given) for speaker, given in origins.items()}


def cast_speakers(
    speakers: Speakers, transcribed: Collection[str], declared: dict[str, str], roles: Roles, seed: int, has_base: bool
) -> list[Cast]:
    """The config's selectors come first, then the corpus's own roles, and the seed decides what is left."""
    selected = _apply_selectors(speakers, roles)

    def having(role: str | None) -> set[str]:
        return {speaker for speaker in speakers if declared.get(speaker) == role}

    undecided = having(None) - selected.get("train", set()) - selected.get("reference", set())
    scorable = undecided.intersection(transcribed)
    if "target" in selected:
        turns = [selected["target"]]
    elif "target" in declared.values():
        turns = [having("target") - selected.get("train", set()) - selected.get("reference", set())]
    elif scorable and (has_base or "train" in selected or having("train")):
        turns = [scorable]
    else:
        pool = scorable or having("train").intersection(transcribed).difference(*selected.values())
        turns = _seeded_targets(pool, roles, seed)

    casts = []
    for target in turns:
        others = (having("train") | having(None)) - target
        train = selected.get("train", others.intersection(transcribed))
        # The tree needs no transcripts, so speakers without any can still be references.
        reference = selected.get("reference", train | (having("reference") - target) | others.difference(transcribed))
        casts.append(Cast(tuple(sorted(train)), tuple(sorted(reference)), tuple(sorted(target))))
    refuse(problem for cast in casts for problem in _faults(cast, speakers, transcribed, has_base))
    return casts


def _role_of_part(part: str) -> str | None:
    return _PART_ROLES.get(re.split(r"[^a-z]", part.lower())[0])


def _apply_selectors(speakers: Speakers, roles: Roles) -> dict[str, set[str]]:
    selected, problems = {}, []
    for role, selector in (("train", roles.train), ("reference", roles.reference), ("target", roles.target)):
        try:
            if selector is not None:
                selected[role] = set(select_speakers(selector, speakers, f"roles.{role}"))
        except UserError as error:
            problems.append(str(error))
    refuse(problems)
    return selected


def _seeded_targets(pool: set[str], roles: Roles, seed: int) -> list[set[str]]:
    draws = {speaker: _draw(speaker, seed) for speaker in pool}
    ordered = sorted(pool, key=draws.__getitem__)
    if 1 < len(pool) < roles.rotate_below:
        count = min(roles.rotations, len(pool))
        return [set(ordered[turn::count]) for turn in range(count)]
    drawn = sum(draw < roles.target_share for draw in draws.values())
    return [set(ordered[: max(1, min(drawn, len(pool) - 1))])]  # never nobody, and never everybody


def _draw(speaker: str, seed: int) -> float:
    """A uniform number in [0, 1) that depends on nobody else."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{speaker}".encode()).digest()[:6]) / 2**48


def _faults(cast: Cast, speakers: Speakers, transcribed: Collection[str], has_base: bool) -> Iterable[str]:
    if both := sorted(set(cast.target) & {*cast.train, *cast.reference}):
        yield (
            f"roles: {', '.join(both[:10])} would be both target and train or reference. "
            "A target must be new to the models: narrow one of the selectors."
        )
    if not any(speaker in transcribed for speaker in cast.target):
        yield "No target speaker has usable, transcribed speech, so nothing can be scored. Check the roles."
    if not has_base and not any(speaker in transcribed for speaker in cast.train):
        yield (
            f"Nobody with transcribed speech is left to train on (speakers found: {', '.join(list(speakers)[:10])}). "
            "Add speakers, or list a second corpus with `role: train`. In a folder, each speaker needs a folder of "
            "their own, directly inside it."
        )
