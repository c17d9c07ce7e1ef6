"""Voice activity over one recording."""

from speakertree.report import charts
from speakertree.report.blocks import Figure, Section
from speakertree.report.canvas import to_svg
from speakertree.report.run import Run


def section(run: Run) -> Section | None:
    example = run.facts["vad_example"]
    if not example or not example["speech"]:
        return None
    share = sum(example["speech"]) / len(example["speech"])
    caption = f"Utterance “{example['utterance']}”. The shaded {share:.0%} was taken as speech."
    svg = to_svg(charts.voice_activity(example["energy"], example["speech"]), run.facts["synthetic"])
    intro = "The tree is built and searched on speech alone, so the shading should cover the words and little else."
    return Section("vad", "Speech detection", [intro, Figure("vad", caption, svg)])
