import html
import math
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from speakertree.corpus.tables import read_text_table, write_table
from speakertree.report.blocks import Table
from speakertree.report.groups import group_speakers
from speakertree.report.latex import to_latex
from speakertree.report.page import write_report
from speakertree.report.run import Run
from speakertree.report.sections import answer, confusions
from speakertree.report.tables import study_tables
from speakertree.report.wording import comparison


def render(results, facts, out="out"):
    """Every file written, by relative path, after the checks that hold for any report."""
    write_report(results, results / out, facts)
    paths = [path for path in (results / out).rglob("*") if path.is_file()]
    files = {path.relative_to(results / out).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    for name, text in files.items():
        assert not re.search(r"\b(nan|NaN|inf)\b", text), name
        if name.endswith(".svg"):
            ElementTree.fromstring(text)
    assert not re.search(r"""<script|(src|href)="(?!#|data:)|url\((?!#)""", files["report.html"])
    return files


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


@pytest.fixture(scope="module")
def full_run(make_run, tmp_path_factory):
    results = tmp_path_factory.mktemp("run")
    facts = make_run(results)
    return results, facts, render(results, facts)


def test_a_full_run_has_every_figure_and_both_papers(full_run):
    files = full_run[2]
    figures = {"tree", "identification", "werr-by-classes", "learning-curves", "speakers", "vad"}
    assert {name for name in files if name.endswith(".svg")} == {f"figures/{name}.svg" for name in figures}
    text = words_of(files["report.html"])
    assert "greedy 81.00 82.00 83.00 82.00 40" in text
    assert "Published: greedy 79.74 79.31 81.04 80.03" in text
    assert "Published: node+map 18.96 16.50 14.85" in text
    assert "Published: mean(WERR) – 16.68 20.25" in text
    assert "global 1.0 2.0 0.0 3 3" in text
    assert "The black path is that of target “000”" in text
    assert "The phonetic-2 rows were left out." in text
    assert "synthetic" not in text.lower()


def test_the_same_inputs_give_the_same_bytes(full_run):
    results, facts, files = full_run
    assert render(results, facts, "again") == files


def test_synthetic_speech_is_marked_everywhere_and_rotation_hides_the_path(full_run):
    results, facts, _ = full_run
    files = render(results, facts | {"synthetic": True, "rotated": True}, "synthetic")
    assert all("Synthetic speech" in text for text in files.values())
    assert "selected node" not in files["report.html"]


@pytest.mark.parametrize("studies", [[], ["baseline"], ["selection"], ["curve"], ["identification"]])
def test_stale_studies_are_ignored(full_run, studies):
    results, facts, _ = full_run
    bare = {"studies": studies, "has_tree": False, "vad_example": None, "stages": [], "systems": []}
    page = render(results, facts | bare, "-".join(["only", *studies]))["report.html"]
    every = {"mllr", "selection", "curve", "identification", "tree"}
    assert set(re.findall(r'<section id="(\w+)"', page)) & every == set(studies) & every
    assert ("recommended" in page) == (studies == ["curve"])


def test_one_speaker_without_attributes(make_run, tmp_path):
    facts = make_run(tmp_path, targets=["only"], references=["leaf"], attributes=False, utterances=1)
    files = render(tmp_path, facts)
    assert "too little speech for an interval" in files["report.html"]
    assert "latex/groups.tex" not in files


def test_a_large_tree_names_every_speaker(make_run, tmp_path):
    names = [f"n{number}" for number in range(250)]
    svg = render(tmp_path, make_run(tmp_path, references=names, studies=[]))["figures/tree.svg"]
    assert set(names) | {"gender f", "age 6–14"} <= set(ElementTree.fromstring(svg).itertext())


def test_users_text_stays_text(make_run, tmp_path):
    names = ["<b>&x", r"$\frac{$", "_a%#", "=1+1", "007", "NA", "محمد", "王芳", "a\x07b"]
    facts = make_run(tmp_path, targets=names, references=[f"{name}." for name in names], words=["<b>", "null", "ñ"])
    files = render(tmp_path, facts | {"name": "<b>", "notes": ["<b>"], "config": {"name": "</pre><b>"}})
    assert "<b>" not in files["report.html"]
    assert set(names[:-1]) <= set(ElementTree.fromstring(files["figures/speakers.svg"]).itertext())
    first_cells = {line.split(" & ")[0] for line in files["latex/speakers.tex"].splitlines()}
    escaped = {r"\textless{}b\textgreater{}\&x", r"\$\textbackslash{}frac\{\$", r"\_a\%\#"}
    assert escaped | set(names[3:-1]) <= first_cells


def test_text_tables_read_back_as_written(tmp_path):
    table = pd.DataFrame({"=id": ["007", "=1", "'=1", "'tis", "-5", "nan", "", 'a"\tb'], "n": "x"})
    write_table(table, tmp_path / "table.tsv")
    assert read_text_table(tmp_path / "table.tsv").to_dict("list") == table.to_dict("list")


def run_of(folder, hypotheses):
    """Six speakers who each say "a b c d" once, and each system's hypothesis for it."""
    rows = [
        {"system": system, "speaker": speaker, "utterance": speaker, "hypothesis": text}
        for system, text in hypotheses.items()
        for speaker in "uvwxyz"
    ]
    table = pd.DataFrame(rows).assign(study="mllr", split="1", adaptation_sessions="2", seconds="", reference="a b c d")
    write_table(table, folder / "tables/hypotheses.tsv")
    for stem, scores in study_tables("mllr", table, 0).items():
        write_table(scores, folder / f"mllr/{stem}.tsv")
    return Run(folder, {"studies": ["mllr"], "notes": []})


@pytest.mark.parametrize(
    ("none", "mine", "headline", "finding"),
    [
        ("a b", "a b c", "50.0% fewer errors than the unadapted model: a WER of 25.0% against 50.0%", "“mine” is best"),
        ("a b", "a", "50.0% more errors than the unadapted model", "Nothing beats “none”"),
        ("a b", "c d", "as many errors as", "for every speaker"),
        ("a b c d", "a", "nothing to gain", "harms 6 of 6 speakers"),
    ],
)
def test_the_answer_follows_the_results(tmp_path, none, mine, headline, finding):
    run = run_of(tmp_path, {"none": none, "mine": mine})
    assert headline in answer.headline(run)
    assert finding in answer.section(run).blocks[0].text


@pytest.mark.parametrize(
    ("low", "werr", "high", "expected"),
    [
        (2, 5, 9, "5.0% fewer errors than “none” (95% interval: 2.0% to 9.0% fewer) and harms 1 of 8 speakers."),
        (-9, -5, -2, "5.0% more errors than “none” (95% interval: 2.0% to 9.0% more)"),
        (-2, 5, 9, "2.0% more to 9.0% fewer) and harms 1 of 8 speakers. The interval includes zero"),
        (math.nan, 5, math.nan, "too little speech"),
    ],
)
def test_comparisons_in_words(low, werr, high, expected):
    row = {"system": "map", "against": "none", "harmed": 1, "speakers": 8}
    assert expected in comparison(row | {"werr_low": low, "werr": werr, "werr_high": high})


def test_the_answer_hides_neither_a_better_method_nor_a_harmful_one(tmp_path):
    run = run_of(tmp_path, {"none": "a b", "map": "", "global": "a b c d", "fmllr": "a b c d", "recommended": "a b c"})
    assert answer.headline(run).endswith("a WER of 25.0% against 50.0%. “global” reaches 0.0%.")
    winner, recommended, losses = (block.text for block in answer.section(run).blocks[:3])
    assert winner.startswith("“global” is best (tied with “fmllr”)")
    assert recommended.startswith("“recommended” makes 50.0% fewer errors")
    assert losses.endswith("“map” makes 100.0% more errors than “none”.")


def test_confusions_are_counted_and_aligned(tmp_path):
    blocks = confusions.section(run_of(tmp_path, {"none": "", "mine": "x b c"})).blocks
    assert blocks[1].rows == [["a", "x", "6"], ["d", "(nothing)", "6"]]
    assert blocks[-1].pairs == [("a", "x"), ("b", "b"), ("c", "c"), ("d", "")]


def test_ages_form_bands_and_names_form_no_groups():
    ages = pd.Series(["6", "7", "9", "10", "20", "21", "40", "41", "", "adult"], index=list("abcdefghij"))
    bands = {"6–7": ["a", "b"], "9–10": ["c", "d"], "20–21": ["e", "f"], "40–41": ["g", "h"], "adult": ["j"]}
    assert group_speakers(ages) == bands
    assert group_speakers(pd.Series(list("abcdefghij"))) == {}


def test_a_long_latex_table_breaks_across_pages():
    text = to_latex(Table("t", "WER (%)", ["Speaker", "WERR"], [["[a]", "−1.0"]] * 50), synthetic=False)
    assert r"\begin{longtable}{lr}" in text and text.count(r"{[}a{]} & $-$1.0 \\") == 50


@pytest.mark.parametrize("stock_errs", [False, True])
def test_the_opening_says_when_the_stock_model_beats_everything(make_run, tmp_path, stock_errs):
    facts = make_run(tmp_path) | {"frontend": "openai/whisper-small"}
    rows = read_text_table(tmp_path / "tables/hypotheses.tsv")
    stock = rows.query("system == 'mono'").assign(system="stock")
    # One error in five words is better than any baseline system, and worse than `recommended`.
    stock["hypothesis"] = stock["reference"] + " extra" * stock_errs
    write_table(rows := pd.concat([rows, stock]), tmp_path / "tables/hypotheses.tsv")
    for stem, table in study_tables("baseline", rows.query("study == 'baseline'"), 0).items():
        write_table(table, tmp_path / "baseline" / f"{stem}.tsv")
    run = Run(tmp_path, facts)
    assert ("whisper-small, as it comes, beats everything" in answer.headline(run)) == (not stock_errs)
    assert (
        "has a WER of 20.0% on the utterances where “recommended”" in answer.section(run).blocks[0].text
    ) == stock_errs
