"""Tables as LaTeX."""

from speakertree.report.blocks import Table
from speakertree.report.wording import printable

_ROWS_PER_PAGE = 40
_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # at the start of a row, \\ would take these as its own
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "–": "--",
        "“": "``",
        "”": "''",
    }
)


def escape(text: str) -> str:
    return " ".join(printable(text).split()).translate(_ESCAPES)


def to_latex(table: Table, synthetic: bool) -> str:
    """A float for \\input, or a longtable if it would overflow a page."""
    words = f"{'Synthetic speech. ' if synthetic else ''}{table.caption}. {table.note}"
    caption = rf"\caption{{{escape(words)}}}\label{{tab:{table.name}}}"
    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    head = [r"\toprule", _row(table.header, ""), r"\midrule"]
    styles = dict.fromkeys(table.strong, "textbf") | dict.fromkeys(table.published, "textit")
    body = [*(_row(cells, styles.get(index, "")) for index, cells in enumerate(table.rows)), r"\bottomrule"]
    if len(table.rows) > _ROWS_PER_PAGE:
        packages = "booktabs and longtable"
        start = [rf"\begin{{longtable}}{{{columns}}}", caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"]
        end = [r"\end{longtable}"]
    else:
        packages = "booktabs"
        start = [r"\begin{table}", r"\centering\small", caption, rf"\begin{{tabular}}{{{columns}}}", *head]
        end = [r"\end{tabular}", r"\end{table}"]
    needs = f"% Needs {packages}. Text in a non-Latin script also needs XeLaTeX or LuaLaTeX, and a font for it."
    return "\n".join([needs, *start, *body, *end, ""])


def _row(cells: list[str], style: str) -> str:
    return " & ".join(rf"\{style}{{{escape(cell)}}}" if style else escape(cell) for cell in cells) + r" \\"
