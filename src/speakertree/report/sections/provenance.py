"""What the run cost, and what it takes to repeat it."""

import json

from speakertree.report.blocks import Block, Listing, Section, Table
from speakertree.report.run import Row, Run
from speakertree.report.wording import duration, number


def section(run: Run) -> Section:
    facts = run.facts
    blocks: list[Block] = [f"The seed is {facts['seed']}."]
    if facts["stages"]:
        blocks.append(_stages(facts["stages"]))
    versions = [[name, str(version)] for name, version in sorted(facts["versions"].items())]
    config = json.dumps(facts["config"], indent=2, sort_keys=True, ensure_ascii=False, default=str)
    blocks += [
        Table("versions", "Software versions", ["Package", "Version"], versions, text_columns=2, folded=True),
        Listing("Configuration", config),
    ]
    return Section("run", "This run", blocks)


def _stages(stages: list[Row]) -> Table:
    total = {
        "stage": "All",
        "jobs": sum(stage["jobs"] for stage in stages),
        "seconds": sum(stage["seconds"] for stage in stages),
        "peak_mb": max(stage["peak_mb"] or 0 for stage in stages),
    }
    return Table(
        "stages",
        "Time and memory by stage",
        ["Stage", "Jobs", "Time", "Peak memory (MB)"],
        [
            [s["stage"], number(s["jobs"], 0), duration(s["seconds"]), number(s["peak_mb"] or None, 0)]
            for s in [*stages, total]
        ],
        note="Time is summed over jobs, which may have run side by side. Memory is that of the largest job.",
        strong=[len(stages)],
    )
