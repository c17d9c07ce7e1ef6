use rule cached as train_speaker_gmms with:
    wildcard_constraints:
        stage="speaker_gmms",
        key=KEY,


use rule cached as build_tree with:
    wildcard_constraints:
        stage="tree",
        key=KEY,
    threads: 8
    resources:
        mem_mb=growing(1000, 100),
        runtime=growing(20, 2),


use rule cached as identify_speakers with:
    wildcard_constraints:
        stage="identify",
        key=KEY,
    resources:
        mem_mb=growing(1500, 20),
        runtime=growing(20, 2),


use rule corpus as speaker_gmms with:
    input:
        published("speaker_gmms"),
    output:
        OUT / "speaker_gmms.tsv",
    log:
        OUT / "logs" / "speaker_gmms.log",
    benchmark:
        OUT / "logs" / "speaker_gmms.benchmark.tsv"


use rule corpus as tree with:
    input:
        published("tree"),
    output:
        OUT / "tree.nwk",
        OUT / "tree.json",
    log:
        OUT / "logs" / "tree.log",
    benchmark:
        OUT / "logs" / "tree.benchmark.tsv"


use rule corpus as folds with:
    input:
        published("folds"),
    output:
        OUT / "folds/identification.tsv",
        OUT / "folds/selection.tsv",
    log:
        OUT / "logs" / "folds.log",
    benchmark:
        OUT / "logs" / "folds.benchmark.tsv"


use rule corpus as identification with:
    input:
        published("identification"),
    output:
        OUT / "identification/identification.tsv",
        OUT / "identification/by_seconds.tsv",
    log:
        OUT / "logs" / "identification.log",
    benchmark:
        OUT / "logs" / "identification.benchmark.tsv"
