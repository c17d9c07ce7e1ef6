use rule cached as read_lexicon with:
    wildcard_constraints:
        stage="lexicon",
        key=KEY,


use rule cached as build_language with:
    wildcard_constraints:
        stage="language",
        key=KEY,
    resources:
        mem_mb=growing(1500, 1500),
        runtime=growing(10, 2),


use rule cached as train_system with:
    wildcard_constraints:
        stage="train",
        key=KEY,
    threads: shared_cores
    resources:
        mem_mb=growing(1500, 150),
        runtime=growing(15, 2),


use rule cached as tune_system with:
    wildcard_constraints:
        stage="tune",
        key=KEY,
    threads: shared_cores
    resources:
        mem_mb=growing(3000, 500),
        runtime=growing(30, 60),


use rule cached as reuse_base with:
    wildcard_constraints:
        stage="reuse",
        key=KEY,


use rule corpus as acoustic_model with:
    input:
        published("acoustic_model"),
    output:
        OUT / "acoustic_model.tsv",
    log:
        OUT / "logs" / "acoustic_model.log",
    benchmark:
        OUT / "logs" / "acoustic_model.benchmark.tsv"


use rule corpus as alignments with:
    input:
        published("alignments"),
    output:
        OUT / "alignments/words.ctm",
        OUT / "alignments/phones.ctm",
    log:
        OUT / "logs" / "alignments.log",
    benchmark:
        OUT / "logs" / "alignments.benchmark.tsv"
    threads: 8
    resources:
        mem_mb=growing(3000, 20),
        runtime=growing(15, 1),
