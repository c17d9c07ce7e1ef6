"""The data/ folder: each set's shards and MFCCs, and the pipelines that turn them into a system's input."""

from benchmarks.kaldi.corpus import UNKNOWN, by_speaker
from benchmarks.kaldi.recipe import Recipe
from benchmarks.kaldi.rows import write_rows

COMPUTE_MFCC = "compute-mfcc-feats --use-energy=false"


def write_shards(recipe: Recipe, name: str) -> None:
    groups, jobs, ids = list(by_speaker(recipe.sets[name]).values()), recipe.options.jobs, recipe.word_ids
    for job in range(jobs):
        speakers = groups[len(groups) * job // jobs : len(groups) * (job + 1) // jobs]
        shard, folder = [u for own in speakers for u in own], recipe.work / f"data/{name}/{job + 1}"
        write_rows(folder / "wav.scp", ((u.id, u.audio) for u in shard))
        write_rows(folder / "utt2spk", ((u.id, u.speaker) for u in shard))
        write_rows(folder / "spk2utt", ((own[0].speaker, *(u.id for u in own)) for own in speakers))
        write_rows(folder / "text", ((u.id, *(ids.get(word, ids[UNKNOWN]) for word in u.words)) for u in shard))


def extract_features(recipe: Recipe, name: str) -> None:
    """A subset reuses the features and speaker means of its whole set."""
    write_shards(recipe, name)
    data, whole = f"data/{name}/JOB", "train" if name in ("train", "short") else "test"
    if name == whole:
        recipe.run(
            f"{COMPUTE_MFCC} scp:{data}/wav.scp ark:-"
            f" | copy-feats --compress=true ark:- ark,scp:{data}/feats.ark,{data}/feats.scp",
            f"compute-cmvn-stats --spk2utt=ark:{data}/spk2utt scp:{data}/feats.scp"
            f" ark,scp:{data}/cmvn.ark,{data}/cmvn.scp",
        )
    else:
        for table, keys in (("feats", "utt2spk"), ("cmvn", "spk2utt")):
            sources = recipe.each(f"data/{whole}/JOB/{table}.scp")
            recipe.run(f"cat {sources} | join -o 1.1,1.2 - {data}/{keys} > {data}/{table}.scp")
    own = recipe.sets[name]
    seconds = round(sum(u.seconds() for u in own), 1)
    recipe.record("data", name, {"speakers": len(by_speaker(own)), "utterances": len(own), "seconds": seconds})


def pipeline(recipe: Recipe, data: str, system: str, fmllr: str = "", first: int | None = None) -> str:
    """The quoted specifier of a system's features, or of the `first` few. The system "spliced" is LDA's input."""
    folder, width = f"data/{data}", recipe.settings.splice
    splice = f"splice-feats --left-context={width} --right-context={width}"
    steps = [
        f"apply-cmvn --utt2spk=ark:{folder}/utt2spk scp:{folder}/cmvn.scp scp:{folder}/feats.scp ark:-",
        f"{'add-deltas' if system in ('mono', 'tri1') else splice} ark:- ark:-",
    ]
    if system in ("tri2", "tri3"):
        steps.append("transform-feats tri2/lda.mat ark:- ark:-")
    if fmllr:
        steps.append(f"transform-feats --utt2spk=ark:{folder}/utt2spk ark:{fmllr} ark:- ark:-")
    if first:
        steps.append(f"subset-feats --n={first} ark:- ark:-")
    return f"'ark,s,cs:{' | '.join(steps)} |'"
