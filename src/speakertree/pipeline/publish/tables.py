"""The studies' tables joined, with everything that was excluded."""

from pathlib import Path

import pandas as pd

from speakertree import store
from speakertree.corpus.manifest import Excluded
from speakertree.corpus.tables import read_text_table, write_table
from speakertree.hmm.pronouncer import Pronouncer
from speakertree.pipeline.files import Features, Speaker, read_json
from speakertree.pipeline.screening import faults

HEADERS = {
    "identification": "fold speakers search accuracy",
    "hypotheses": "study system split speaker utterance reference hypothesis",
    "summary": "study system adaptation_sessions wer werr mean_speaker_wer mean_speaker_werr werr_low werr_high",
}


def _lost(speaker: Speaker, pronouncer: Pronouncer, unaligned: set[str]) -> dict[str, str]:
    features = store.load(Features, speaker.features)
    failed = dict.fromkeys(
        unaligned & set(speaker.texts), "could not be aligned with its transcript; left out of training"
    )
    return failed | faults(features.speech, speaker.texts, pronouncer) | features.unreadable


def _headline(tables: dict[str, pd.DataFrame], results: str, synthetic: bool) -> str:
    summary, parts = tables["summary"], ["Results on SYNTHETIC speech" if synthetic else "Results"]
    if len(found := tables["identification"]):
        means = found.astype({"accuracy": float}).groupby("search", sort=False)["accuracy"].mean()
        parts.append("Speaker identification: " + ", ".join(f"{search} {mean:.1f}%" for search, mean in means.items()))
    pooled = summary[(summary["adaptation_sessions"] == "all") & (summary["study"] != "curve")]
    if len(pooled):
        parts.append(pooled[["study", "system", "wer", "werr", "werr_low", "werr_high"]].to_string(index=False))
    return "\n\n".join([*parts, f"Tables: {results}/tables/\nReport: {results}/report.html\n"])


def run(
    out: Path,
    results: str,
    studies: list[str],
    synthetic: bool,
    excluded: list[Excluded],
    audio: dict[str, str],
    speakers: list[Speaker],
    pronouncer: Path,
    tuned: list[Path],
) -> None:
    tables = {}
    for name, header in HEADERS.items():
        files = [
            Path(results, s, f"{name}.tsv") for s in studies if (s == "identification") == (name == "identification")
        ]
        parts = [read_text_table(file) for file in files]
        tables[name] = pd.concat(parts) if parts else pd.DataFrame(columns=header.split())
        write_table(tables[name].assign(synthetic="yes") if synthetic else tables[name], out / "tables" / f"{name}.tsv")

    spelling = store.load(Pronouncer, pronouncer)
    unaligned = {name for folder in tuned for name in read_json(folder / "unaligned.json")}
    lost = [(item.utterance, item.audio, item.reason) for item in excluded]
    lost += [
        (name, audio[name], reason) for own in speakers for name, reason in _lost(own, spelling, unaligned).items()
    ]
    write_table(pd.DataFrame(sorted(lost), columns=["utterance", "audio", "reason"]), out / "tables" / "excluded.tsv")
    (out / "tables" / "headline.txt").write_text(_headline(tables, results, synthetic), encoding="utf-8")
