"""The trained systems, before adaptation."""

from speakertree.report.blocks import Block, Section, Table
from speakertree.report.run import Row, Run
from speakertree.report.score_table import score_table
from speakertree.report.wording import number, plural


def section(run: Run) -> Section | None:
    blocks: list[Block] = []
    if language := run.facts["language"]:
        blocks.append(_language(language))
    if rows := run.pooled("baseline"):
        blocks += [
            score_table("baseline", "The recognisers on all of the targets' speech", rows),
            "These rows may normalise on all of a speaker's audio, which the adaptation studies may not. "
            "Compare rows within a study, not between studies.",
        ]
    if systems := run.facts["systems"]:
        blocks.append(_models(systems, run.facts["system"]))
    return Section("baseline", "The recognisers", blocks) if blocks else None


def _language(language: Row) -> str:
    size = "" if language["words"] is None else f", with {plural(language['words'], 'word')}"
    text = f"Language model: {language['kind']}{size}."
    if language["perplexity"] is not None:
        text += f" Its perplexity is {number(language['perplexity'])}."
    if language["oov_rate"]:
        text += f" It lacks {number(language['oov_rate'], unit='%')} of the words spoken, which are always errors."
    if language["closed_vocabulary"]:
        text += " The vocabulary is closed: it holds every word spoken, which makes the task easier than free speech."
    return text


def _models(systems: list[Row], adapted: str) -> Table:
    decimals = {"states": 0, "gaussians": 0, "lm_weight": 1, "word_cost": 1, "held_out_wer": 1}
    return Table(
        "models",
        "Model sizes and decoding settings",
        ["System", "States", "Gaussians", "LM weight", "Word cost", "Held-out WER (%)"],
        [[row["system"], *(number(row[key], places) for key, places in decimals.items())] for row in systems],
        note=f"Adaptation starts from “{adapted}”. Held-out speakers are never targets.",
        strong=[index for index, row in enumerate(systems) if row["system"] == adapted],
    )
