"""Tables 2 and 3 of the tree paper, with our methods and their controls."""

from speakertree.report import published
from speakertree.report.blocks import Block, Finding, Section, Table
from speakertree.report.ranking import find, split_by
from speakertree.report.run import Row, Run
from speakertree.report.score_table import score_table
from speakertree.report.wording import comparison, number, plural, tone

_SESSIONS = ["1", "2", "3"]
_HALVES = {  # by baseline
    "root": ("untranscribed", "Without the speaker's transcripts", "node", "Table 2 and section 5"),
    "root+map": ("transcribed", "With the speaker's transcripts", "node+map", "Table 3"),
}


def section(run: Run) -> Section | None:
    if not (pooled := split_by(run.pooled("selection"), "against")):
        return None
    every = split_by(run.scores("selection/summary").to_dict("records"), "against")
    blocks: list[Block] = [
        "Does it help to start from speakers who sound like the new one? Each target's speech forms four sessions: "
        "one, two or three choose and adapt the model, and the rest are scored. An utterance counts once in each "
        "split that scores it."
    ]
    for against, (name, title, papers_method, source) in _HALVES.items():
        if against in pooled:
            blocks.append(score_table(f"selection-{name}", f"{title}, pooled over the splits", pooled[against]))
            blocks.append(_by_sessions(f"selection-{name}-sessions", title, source, every[against]))
            if row := find(pooled[against], papers_method):
                blocks.append(Finding("The paper's method", comparison(row), tone(row)))
    controls = run.pooled("selection", "controls")
    blocks += [Finding("Against its control", comparison(row), tone(row)) for row in controls]
    return Section("selection", "Borrowing from similar speakers", blocks)


def _by_sessions(name: str, title: str, source: str, rows: list[Row]) -> Table:
    ours, theirs = [], []
    for system, own in split_by(rows, "system").items():
        wers = {row["adaptation_sessions"]: row["wer"] for row in own}
        ours.append([system, *(number(wers.get(sessions), 2) for sessions in _SESSIONS)])
        if system in published.SELECTION_WER:
            theirs.append([f"Published: {system}", *(number(wer, 2) for wer in published.SELECTION_WER[system])])
    return Table(
        name,
        f"{title}: WER (%) by adaptation sessions",
        ["System", *(plural(int(sessions), "session") for sessions in _SESSIONS)],
        ours + theirs,
        note=f"Published rows are {source} of {published.TREE_PAPER}, {published.TREE_CORPUS}." if theirs else "",
        published=list(range(len(ours), len(ours + theirs))),
    )
