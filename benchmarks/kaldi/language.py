"""The lang/ folder: symbol tables, HMM topology and the lexicon as a transducer."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from benchmarks.kaldi.corpus import Lexicon
from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.rows import Rows, write_rows

POSITIONS = ("_B", "_E", "_I", "_S")
SILENCE = "1:2:3:4:5"  # SIL and its four word-position variants open the phone table


def _topology(phone_count: int) -> Iterator[Sequence[object]]:
    """Three left-to-right states for speech; five, densely connected, for silence."""
    speech = [{state: 0.75, state + 1: 0.25} for state in range(3)]
    silence = [dict.fromkeys(range(first, first + 4), 0.25) for first in (0, 1, 1, 1)] + [{4: 0.75, 5: 0.25}]
    yield ["<Topology>"]
    for phones, states in ((range(6, phone_count + 1), speech), (range(1, 6), silence)):
        yield ["<TopologyEntry> <ForPhones>", *phones, "</ForPhones>"]
        for state, arcs in enumerate(states):
            yield [f"<State> {state} <PdfClass> {state}", *(f"<Transition> {to} {arcs[to]}" for to in arcs), "</State>"]
        yield ["<State>", len(states), "</State> </TopologyEntry>"]
    yield ["</Topology>"]


def _lexicon_arcs(lexicon: Lexicon, pause_tag: str | None) -> Iterator[Sequence[object]]:
    """Arcs of the phone-to-word transducer, with even odds of a pause at each word boundary."""
    between, pause, fresh, half = 1, 2, 3, math.log(2)
    yield from ((0, to, "<eps>", "<eps>", half) for to in (between, pause))
    if pause_tag:
        yield from ((pause, fresh, "SIL", "<eps>"), (fresh, between, pause_tag, "<eps>"))
        yield between, between, "#0", "#0"
        fresh += 1
    else:
        yield pause, between, "SIL", "<eps>"
    for word, phones in lexicon:
        state, output = between, word
        for phone in phones[:-1]:
            yield state, fresh, phone, output
            state, output, fresh = fresh, "<eps>", fresh + 1
        yield from ((state, to, phones[-1], output, half) for to in (between, pause))
    yield (between,)


def _with_positions(phones: tuple[str, ...]) -> tuple[str, ...]:
    marks = "S" if len(phones) == 1 else "B" + "I" * (len(phones) - 2) + "E"
    return tuple(f"{phone}_{mark}" for phone, mark in zip(phones, marks, strict=True))


def _tag_homophones(lexicon: Lexicon) -> tuple[Lexicon, list[str]]:
    """The tagged lexicon, and all tags. Position marks already keep one pronunciation from prefixing another."""
    uses, seen, tagged = Counter(phones for _, phones in lexicon), Counter[tuple[str, ...]](), []
    for word, phones in lexicon:
        seen[phones] += 1
        tagged.append((word, (*phones, f"#{seen[phones]}") if uses[phones] > 1 else phones))
    return tagged, [f"#{number}" for number in range(max(uses.values()) + 2)]


def write_language(recipe: Recipe) -> None:
    speech = sorted({phone for _, phones in recipe.lexicon for phone in phones} - {"SIL"})
    families = [["SIL" + mark for mark in ("", *POSITIONS)]]
    families += [[phone + mark for mark in POSITIONS] for phone in speech]
    plain = [(word, _with_positions(phones)) for word, phones in recipe.lexicon]
    tagged, tags = _tag_homophones(plain)
    symbols = ["<eps>", *(phone for family in families for phone in family), *tags]
    ids = {symbol: number for number, symbol in enumerate(symbols)}
    sets = [[ids[phone] for phone in family] for family in families]
    tables: dict[str, Rows] = {
        "phones.txt": ids.items(),
        "words.txt": recipe.word_ids.items(),
        "tags": ([ids[tag]] for tag in tags),
        "sets": sets,
        "roots": (["shared split", *members] for members in sets),
        "questions": [*zip(*sets[1:], strict=True), *([phone] for phone in sets[0])],
        "topo": _topology(sets[-1][-1]),
        "L.txt": _lexicon_arcs(plain, None),
        "L_tagged.txt": _lexicon_arcs(tagged, tags[-1]),
    }
    for name, rows in tables.items():
        write_rows(recipe.work / "lang" / name, rows)
    for name in ("L", "L_tagged"):
        recipe.run(
            f"fstcompile --isymbols=lang/phones.txt --osymbols=lang/words.txt lang/{name}.txt"
            f" | fstarcsort --sort_type=olabel > lang/{name}.fst"
        )
