"""Read back-off language models in the ARPA text format."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import pandas as pd

from speakertree.corpus.text import normalise
from speakertree.decode.ngram import Grams, Ngram, build_ngram
from speakertree.errors import UserError

MAX_NGRAMS = 50_000_000  # reading takes about 170 bytes of memory for each
LOG10_ZERO = -99  # the format's stand-in for the logarithm of 0
_GZIP_MAGIC = b"\x1f\x8b"
_MARKERS = ("<s>", "</s>", "<unk>")
_COUNT = re.compile(r"ngram\s+(\d+)\s*=\s*(\d+)", re.IGNORECASE)
_HEADING = re.compile(r"\n[ \t]*\\(?:(\d+)-grams:|end\\)[ \t]*(?=\n|\Z)", re.IGNORECASE)


class _Section(NamedTuple):
    path: Path
    order: int
    first_line: int
    text: str

    def rows(self) -> Iterator[tuple[int, str]]:
        lines = enumerate(self.text.split("\n"), self.first_line)
        return ((number, line) for number, line in lines if line.strip(" \t"))

    def error(self, row: int, problem: str) -> UserError:
        number, line = next(islice(self.rows(), row, None))
        return UserError(f"{self.path}, line {number}: {line.strip()[:80]!r} {problem}")


def read_arpa(path: Path | str, vocabulary: Container[str] | None = None) -> Ngram:
    """The model in an ARPA file of any order, gzipped or not, without the n-grams of words outside `vocabulary`."""
    path = Path(path)
    with _open(path) as stream:
        counts, first_line = _read_header(path, stream)
        sections, ended = _split_sections(path, stream.read(), first_line)
    if not ended and sum(1 for section in sections for _ in section.rows()) < sum(counts.values()):
        raise UserError(f"{path} is cut off: it has fewer n-grams than its header states. Copy or download it again.")
    spellings, unigrams = _read_unigrams(sections[0])
    orders = [unigrams]
    for order in range(2, max(*counts, *(section.order for section in sections)) + 1):
        section = next((s for s in sections if s.order == order), _Section(path, order, first_line, ""))
        orders.append(_index_words(section, _parse(section), spellings))
    return from_spellings(path, spellings, orders, vocabulary)


def arpa_vocabulary(path: Path | str) -> list[str]:
    """The words that `read_arpa` would give, from the unigrams alone."""
    path = Path(path)
    with _open(path) as stream:
        _, first_line = _read_header(path, stream)
        text = "".join(takewhile(lambda line: not line.lstrip().startswith("\\"), stream))
    spellings, _ = _read_unigrams(_Section(path, 1, first_line, text))
    return sorted(set(filter(None, map(_as_word, spellings))))


def from_spellings(
    path: Path, spellings: Sequence[str], orders: Sequence[Grams], vocabulary: Container[str] | None
) -> Ngram:
    """The automaton of n-grams whose tokens index a file's own spellings.

    Where spellings normalise alike ("us", "US"), the likeliest stands for the word and the others are left out.
    Pooling them would give a common word the followers of a rare one, and probabilities that sum to more than 1.
    """
    chosen: dict[str, int] = {}
    for index in orders[0].tokens[np.argsort(orders[0].cost, kind="stable"), 0].tolist():
        word = _as_word(spellings[index])
        if word and (vocabulary is None or word in vocabulary):
            chosen.setdefault(word, index)
    words = sorted(chosen)
    markers = {"<s>": len(words), "</s>": len(words) + 1}
    token = np.array([markers.get(spelling.lower(), -1) for spelling in spellings], np.int32)
    token[[chosen[word] for word in words]] = np.arange(len(words))
    if markers["</s>"] not in token[orders[0].tokens]:
        raise UserError(f"{path} has no unigram </s>, so no sentence could end. Estimate it with sentence markers.")
    if not words:
        raise UserError(f"{path} has no word that can be recognised. Use a model in the language of the lexicon.")
    return build_ngram(words, [grams._replace(tokens=token[grams.tokens]) for grams in orders])


def _as_word(spelling: str) -> str:
    """The normalised word; empty for a marker, or a spelling that no single word of a transcript can match."""
    parts = [] if spelling.lower() in _MARKERS else normalise(spelling).split()
    return parts[0] if len(parts) == 1 else ""


@contextmanager
def _open(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as raw:
            gzipped = raw.peek().startswith(_GZIP_MAGIC)
            with gzip.open(raw, "rt", encoding="utf-8-sig") if gzipped else io.TextIOWrapper(raw, "utf-8-sig") as text:
                yield text
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save the language model as an ARPA file in UTF-8.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{path} is a damaged or cut-off gzip file. Copy or download it again.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}). Check the language model's path.") from None


def _read_header(path: Path, stream: TextIO) -> tuple[dict[int, int], int]:
    """The stated count of each order, and the number of the line after the unigrams' heading."""
    counts: dict[int, int] = {}
    for number, line in enumerate(stream, 1):
        line = line.strip().lower()
        if line == "\\data\\":
            counts = {}
        elif stated := _COUNT.fullmatch(line):
            counts[int(stated[1])] = int(stated[2])
            if sum(counts.values()) > MAX_NGRAMS:
                raise UserError(
                    f"{path}, line {number}: the model has more than the limit of {MAX_NGRAMS:,} n-grams. "
                    "Prune it, for example with SRILM's `ngram -prune`."
                )
        elif line == "\\1-grams:" and counts:  # a preamble may quote the heading, but not after real counts
            return counts, number + 1
    raise UserError(
        f"{path} is not an ARPA language model: it has no 'ngram 1=COUNT' line followed by '\\1-grams:'. "
        "Export the model as ARPA text."
    )


def _split_sections(path: Path, body: str, first_line: int) -> tuple[list[_Section], bool]:
    """The sections from the unigrams on, and whether the end mark follows them."""
    sections, order, start = [], 1, 0
    for heading in _HEADING.finditer(body):
        sections.append(_Section(path, order, first_line, body[start : heading.start()]))
        if heading[1] is None:
            return sections, True
        first_line += body.count("\n", start, heading.end())
        if int(heading[1]) <= order:
            raise UserError(f"{path}, line {first_line}: this heading is out of order. List each order once, 1 first.")
        order, start = int(heading[1]), heading.end()
    return [*sections, _Section(path, order, first_line, body[start:])], False


def _parse(section: _Section) -> pd.DataFrame:
    """Column 0 is the log probability, columns 1 to n are the words, and column n + 1 is the back-off weight."""
    n = section.order
    # The parser takes a first row with too many fields for a row with an index, so a sound row goes before it.
    text = "0" + " <s>" * n + " 0\n" + section.text
    try:
        table = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+",
            names=range(n + 2),
            dtype={0: float, n + 1: float} | dict.fromkeys(range(1, n + 1), object),
            quoting=csv.QUOTE_NONE,
            keep_default_na=False,
            na_values=[""],
        ).iloc[1:]
        if table[n].notna().all() and (table[[0, n + 1]].fillna(0).to_numpy() < np.inf).all():
            return table
    except ValueError:
        pass
    # The fast parser does not say where it failed.
    number = r"(?:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?|-inf(?:inity)?)"
    sound = re.compile(rf"[ \t]*{number}(?:[ \t]+[^ \t\0]+){{{n}}}(?:[ \t]+{number})?[ \t]*", re.IGNORECASE)
    row = next((row for row, (_, line) in enumerate(section.rows()) if not sound.fullmatch(line)), 0)
    raise section.error(
        row, f"is not a {n}-gram. Write a log10 probability such as -1.25, {n} word(s) and an optional back-off weight."
    )


def _read_unigrams(section: _Section) -> tuple[list[str], Grams]:
    table = _parse(section)
    spellings = list(dict.fromkeys([*table[1], *_MARKERS]))
    return spellings, _index_words(section, table, spellings)


def _index_words(section: _Section, table: pd.DataFrame, spellings: list[str]) -> Grams:
    index = pd.Index(spellings, dtype=object)
    tokens = np.stack([index.get_indexer(pd.Index(table[k + 1], dtype=object)) for k in range(section.order)], axis=1)
    if (tokens < 0).any():
        row, k = np.argwhere(tokens < 0)[0].tolist()
        raise section.error(row, f"has the word {table.iat[row, k + 1]!r}, which is no unigram. Add it as one.")
    cost, backoff = -np.log(10) * table[[0, section.order + 1]].fillna(0).to_numpy().clip(min=LOG10_ZERO).T
    return Grams(tokens.astype(np.int32), cost, backoff)
