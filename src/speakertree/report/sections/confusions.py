"""The commonest errors, with aligned examples."""

from collections import Counter
from itertools import zip_longest

import jiwer

from speakertree.report.blocks import Alignment, Block, Section, Table
from speakertree.report.ranking import featured
from speakertree.report.run import Run
from speakertree.report.wording import plural

_LISTED = 12
_EXAMPLES = 4
_NOTHING = "(nothing)"

Pair = tuple[str, str]


def section(run: Run) -> Section | None:
    if (row := featured(run)) is None:
        return None
    table = run.text("tables/hypotheses")
    for name in table.columns.intersection(["study", "system", "seconds"]):
        table = table[table[name] == row[name]]
    wrong = table[table["reference"] != table["hypothesis"]]
    counts: Counter[Pair] = Counter()
    examples: dict[Pair, Alignment] = {}  # the shortest utterance with each error
    trials = Counter(zip(wrong["utterance"], wrong["reference"], wrong["hypothesis"], strict=True))
    for (utterance, reference, hypothesis), times in sorted(trials.items(), key=lambda t: (len(t[0][1]), t[0])):
        alignment = Alignment(utterance, align(reference, hypothesis))
        for said, heard in alignment.pairs:
            if said != heard:
                counts[said, heard] += times
                examples.setdefault((said, heard), alignment)

    whose = f"“{row['system']}”, in the {row['study']} study,"
    if not counts:
        return Section("confusions", "What still goes wrong", [f"{whose} makes no errors."])
    commonest = sorted(counts, key=lambda pair: (-counts[pair], pair))[:_LISTED]
    kinds = ", ".join(plural(row[f"{kind}s"], kind) for kind in ("substitution", "deletion", "insertion"))
    cells = [[said or _NOTHING, heard or _NOTHING, f"{counts[said, heard]:,}"] for said, heard in commonest]
    blocks: list[Block] = [
        f"{whose} makes {plural(row['errors'], 'error')} in {plural(row['words'], 'word')}: {kinds}.",
        Table("confusions", "The commonest confusions", ["Said", "Recognised", "Times"], cells, text_columns=2),
        "The shortest utterances with these errors, with what was said above what was recognised:",
    ]
    distinct = {examples[pair].caption: examples[pair] for pair in commonest}
    return Section("confusions", "What still goes wrong", [*blocks, *list(distinct.values())[:_EXAMPLES]])


def align(reference: str, hypothesis: str) -> list[Pair]:
    result = jiwer.process_words(reference, hypothesis)
    said, heard = result.references[0], result.hypotheses[0]
    return [
        pair
        for chunk in result.alignments[0]
        for pair in zip_longest(
            said[chunk.ref_start_idx : chunk.ref_end_idx], heard[chunk.hyp_start_idx : chunk.hyp_end_idx], fillvalue=""
        )
    ]
