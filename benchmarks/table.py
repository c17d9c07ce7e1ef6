"""The results, as JSON and as a Markdown table."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.machine import describe_machine
from benchmarks.timing import Timing

COLUMNS = ("work", "ours", "peer", "ratio", "target", "our WER", "peer's WER", "efficiency: ours / peer", "notes")


@dataclass(frozen=True)
class Row:
    work: str
    ours: Timing | None = None
    peer: Timing | None = None
    target: str = ""
    our_wer: dict[str, float] = field(default_factory=dict)  # by system or setting
    peer_wer: dict[str, float] = field(default_factory=dict)
    notes: str = ""


def save_rows(rows: list[Row], path: Path) -> None:
    when = datetime.now(UTC).isoformat(timespec="minutes")
    path.parent.mkdir(parents=True, exist_ok=True)
    saved = {"machine": describe_machine(), "when": when, "rows": list(map(asdict, rows))}
    path.write_text(json.dumps(saved, indent=1) + "\n")


def markdown(paths: Iterable[Path]) -> str:
    cases = [json.loads(path.read_text()) for path in paths]
    lines = [COLUMNS, ["---"] * len(COLUMNS), *(_cells(_restored(row)) for case in cases for row in case["rows"])]
    machines = " and ".join(sorted({case["machine"] for case in cases}))
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    return f"{table}\nWall times on {machines}. Efficiency is CPU time / wall time / cores.\n"


def _restored(saved: dict[str, Any]) -> Row:
    return Row(**saved | {side: Timing(**saved[side]) for side in ("ours", "peer") if saved[side]})


def _cells(row: Row) -> list[str]:
    sides = row.ours, row.peer
    seconds = [f"{side.wall:.2f} s" if side else "" for side in sides]
    ratio = f"{row.peer.wall / row.ours.wall:.2f}x" if row.ours and row.peer else ""
    wers = [", ".join(f"{name} {wer:.2f}" for name, wer in side.items()) for side in (row.our_wer, row.peer_wer)]
    efficiency = " / ".join(f"{side.efficiency:.0%}" for side in sides if side and side.efficiency is not None)
    return [row.work, *seconds, ratio, row.target, *wers, efficiency, row.notes]
