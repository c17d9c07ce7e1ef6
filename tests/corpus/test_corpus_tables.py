import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakertree.corpus.tables import read_table, write_table
from speakertree.errors import UserError

EXPECTED = [{"speaker": "007", "text": "sí, no"}, {"speaker": "NA", "text": ""}]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('speaker,text\n007,"sí, no"\nNA,\n', [2, 3]),
        ("\ufeff Speaker ;TEXT;;\r\n007;sí, no;;\r\n;;;\r\nNA;;;\r\n", [2, 4]),
        ('"My study, 2024\n\nspeaker\ttext\n007\tsí, no\nNA\n', [4, 5]),
        ('sep=,\rspeaker, text\r007, "sí, no"\rspeaker, text\rNA,', [3, 5]),
        (',speaker,text\n0,007,"sí, no"\n1,NA,\n', [2, 3]),
    ],
)
def test_tables_as_people_save_them(write, text, lines):
    table = read_table(write("a.csv", text), ["speaker", "text"])
    assert table.to_dict("records") == EXPECTED
    assert list(table.index) == lines


def test_workbook_with_a_cover_sheet_a_title_and_padded_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Study"], [], ["Speaker", "Text"], [7, "sí, no"], ["NA"], [None, 2.5]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    sheet.merge_cells("A5:A6")
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx", ["speaker", "text"])
    assert table.to_dict("records") == [*EXPECTED, {"speaker": "NA", "text": "2.5"}]
    assert list(table.index) == [4, 5, 6]


def test_quotation_marks_in_a_tsv_never_swallow_rows(write):
    table = read_table(write("a.tsv", 'speaker\ttext\na\t"Well\nb\tyes"\n'), ["text"])
    assert list(table.text) == ['"Well', 'yes"']


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "speaker;words\na;b\n", "line 1: no column is called 'text'; found 'speaker', 'words'"),
        ("a.csv", "speaker,text\na,b, c\nd,e, f\n", "(?s)line 2: 3 cells under 2 headers.*line 3"),
        ("a.csv", 'speaker,text\na,"b\nc,d\n', "line 2: a quotation mark is never closed"),
        ("a.csv", "speaker,text,Text\n", "two columns are called 'text'"),
        ("a.xlsx", "speaker,text\n", "workbook can't be read"),
        ("a.xls", "", "Save it as .xlsx"),
    ],
)
def test_ambiguous_tables_are_refused(write, name, text, message):
    with pytest.raises(UserError, match=message):
        read_table(write(name, text), ["speaker", "text"])


def test_formulas_are_defused_and_numbers_are_not(tmp_path):
    frame = pd.DataFrame({"text": ["=1+1", "@home", "-3.5", None], "werr": [-1.5, 2.0, None, 0.0]})
    write_table(frame, tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == "text\twerr\n'=1+1\t-1.5\n'@home\t2.0\n-3.5\t\n\t0.0\n"
    assert [path.name for path in tmp_path.iterdir()] == ["a.tsv"]


CELLS = st.text("aé0,;|\t\"'=- ", min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(rows=st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=4), delimiter=st.sampled_from(",;\t"))
def test_what_is_written_is_read(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(pd.DataFrame(rows, columns=["speaker", "text"]), path)
    assert read_table(path, ["speaker", "text"]).to_numpy().tolist() == rows

    rows = [[f"x{cell}" for cell in row] for row in rows]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["speaker", "text"], *rows])
    assert read_table(path, ["speaker", "text"]).to_numpy().tolist() == rows


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(body=st.text('a,;\t"\r\n \ufeff'), delimiter=st.sampled_from(",;\t"))
def test_any_text_is_read_or_refused_by_line(tmp_path_factory, body, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"speaker{delimiter}text\n{body}".encode())
    try:
        table = read_table(path, ["speaker", "text"])
    except UserError as error:
        assert "any.csv, line " in str(error)
    else:
        assert "".join(table.to_numpy().ravel()).count("a") == body.count("a")
