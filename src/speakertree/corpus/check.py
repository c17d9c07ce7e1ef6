"""A corpus at a glance: the text of `speakertree check`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from speakertree.corpus.groups import GROUPS
from speakertree.corpus.lexicon import Lexicon
from speakertree.corpus.manifest import Corpus, Utterance
from speakertree.corpus.problems import bullets


def missing_words(corpus: Corpus, lexicon: Lexicon) -> Counter[str]:
    """How often each word that has no pronunciation is spoken."""
    return Counter(word for utterance in corpus.utterances for word in _words(utterance) if word not in lexicon)


def describe(corpus: Corpus, lexicon: Lexicon | None) -> str:
    speech: dict[str, list[Utterance]] = defaultdict(list)
    for utterance in corpus.utterances:
        speech[utterance.speaker].append(utterance)
    sections = [
        _speaker_table(corpus, speech),
        _role_table(corpus, speech),
        _overview(corpus),
        _listed("Excluded", [f"{item.utterance} ({item.audio}): {item.reason}" for item in corpus.excluded]),
        _lexicon_coverage(corpus, lexicon) if lexicon is not None else "",
        _listed("Notes", [*corpus.notes, *_short_of_groups(corpus, speech), *_copies(corpus)]),
    ]
    return "\n\n".join(section for section in sections if section)


def _words(utterance: Utterance) -> list[str]:
    return (utterance.text or "").split()


def _amount(utterances: list[Utterance]) -> list[str]:
    seconds = sum(utterance.seconds for utterance in utterances)
    return [str(len(utterances)), f"{seconds / 60:.1f}", f"{seconds / 3600:.2f}"]


def _speaker_table(corpus: Corpus, speech: dict[str, list[Utterance]]) -> str:
    roles = corpus.main_roles()
    rows = [
        [speaker, roles[speaker] or "rotates", str(len({u.session for u in own})), *_amount(own)]
        for speaker, own in speech.items()
    ]
    return _aligned(["speaker", "role", "sessions", "utterances", "minutes", "hours"], rows, text_columns=2)


def _role_table(corpus: Corpus, speech: dict[str, list[Utterance]]) -> str:
    rows = []
    for number, cast in enumerate(corpus.casts, start=1):
        for role, speakers in (("train", cast.train), ("reference", cast.reference), ("target", cast.target)):
            label = f"{role}, rotation {number}" if len(corpus.casts) > 1 else role
            rows.append([label, str(len(speakers)), *_amount([u for speaker in speakers for u in speech[speaker]])])
    return _aligned(["role", "speakers", "utterances", "minutes", "hours"], rows, text_columns=1)


def _overview(corpus: Corpus) -> str:
    count, _, hours = _amount(corpus.utterances)
    rates = ", ".join(map(str, sorted({utterance.rate for utterance in corpus.utterances})))
    untranscribed = sum(utterance.text is None for utterance in corpus.utterances)
    vocabulary = {word for utterance in corpus.utterances for word in _words(utterance)}
    return (
        f"{len(corpus.speakers)} speakers, {count} utterances, {hours} hours at {rates} Hz.\n"
        f"{len(vocabulary)} different words; {untranscribed} utterances untranscribed, {len(corpus.excluded)} excluded."
    )


def _lexicon_coverage(corpus: Corpus, lexicon: Lexicon) -> str:
    missing = missing_words(corpus, lexicon)
    if not missing:
        return "Every word is in the lexicon."
    share = missing.total() / sum(len(_words(utterance)) for utterance in corpus.utterances)
    origins = {word: utterance.origin for utterance in reversed(corpus.utterances) for word in _words(utterance)}
    commonest = sorted(missing, key=lambda word: (-missing[word], word))
    return _listed(
        f"Words not in the lexicon (OOV), {share:.1%} of those spoken",
        [f"{word} ({missing[word]}x, as in {origins[word]})" for word in commonest],
    )


def _short_of_groups(corpus: Corpus, speech: dict[str, list[Utterance]]) -> list[str]:
    counts = {speaker: len({u.group for u in speech[speaker]}) for cast in corpus.casts for speaker in cast.target}
    return [
        f"Target '{speaker}' has only {count} of the {GROUPS} sessions or utterances that some studies need."
        for speaker, count in sorted(counts.items())
        if count < GROUPS
    ]


def _copies(corpus: Corpus) -> list[str]:
    first: dict[tuple[str, float, float | None], Utterance] = {}
    return [
        f"'{utterance.id}' has the same audio as '{original.id}'."
        for utterance in corpus.utterances
        if (original := first.setdefault((utterance.digest, utterance.start, utterance.end), utterance))
        is not utterance
    ]


def _listed(title: str, lines: Sequence[str]) -> str:
    return f"{title}:\n{bullets(lines)}" if lines else ""


def _aligned(header: list[str], rows: list[list[str]], text_columns: int) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i]) for i, cell in enumerate(row))
        for row in [header, *rows]
    )
