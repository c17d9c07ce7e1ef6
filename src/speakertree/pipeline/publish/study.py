"""One study's hypotheses and scores."""

from pathlib import Path
from typing import Any

import pandas as pd

from speakertree.corpus.tables import write_table
from speakertree.pipeline.files import read_json
from speakertree.report.tables import study_tables

LABELS = ["system", "split", "adaptation_sessions", "seconds"]
MODEL_COLUMNS = ["speaker", "split", "seconds", "system", "node", "path", "full", "block", "bias"]


def _scored(result: dict[str, Any], said: dict[str, str]) -> dict[str, str]:
    heard = {name: text for name, text in result["heard"].items() if name in said}
    if language := result.get("written_in"):
        from speakertree.pretrained.numerals import spelled_out  # it needs the whisper extra

        return {name: spelled_out(text, language, said[name]) for name, text in heard.items()}
    return heard


def run(out: Path, study: str, results: list[tuple[str, Path]], texts: dict[str, dict[str, str]], seed: int) -> None:
    rows, models = [], []
    for speaker, file in results:
        for result in read_json(file):
            labels, said = [result["labels"][label] for label in LABELS], texts[speaker]
            rows += [(study, *labels, speaker, name, said[name], text) for name, text in _scored(result, said).items()]
            models.append({"speaker": speaker, **result["labels"], **result["model"]})
    hypotheses = pd.DataFrame(rows, columns=["study", *LABELS, "speaker", "utterance", "reference", "hypothesis"])
    tables = {"hypotheses": hypotheses, "models": pd.DataFrame(models, columns=MODEL_COLUMNS).convert_dtypes()}
    for name, table in (tables | study_tables(study, hypotheses, seed)).items():
        write_table(table, out / study / f"{name}.tsv")
