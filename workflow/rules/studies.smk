use rule cached as decode_baseline with:
    wildcard_constraints:
        stage="decode",
        key=KEY,
    resources:
        mem_mb=growing(2000, 300),
        runtime=growing(15, 20),


use rule cached as gather_references with:
    wildcard_constraints:
        stage="references",
        key=KEY,
    threads: 8
    resources:
        mem_mb=growing(1500, 200),
        runtime=growing(15, 2),


use rule cached as read_phone_classes with:
    wildcard_constraints:
        stage="classes",
        key=KEY,


use rule cached as adapt_and_decode with:
    wildcard_constraints:
        stage="adapt",
        key=KEY,
    resources:
        mem_mb=growing(2500, 300),
        runtime=growing(20, 300),


use rule corpus as baseline with:
    input:
        published("baseline"),
    output:
        OUT / "baseline/summary.tsv",
        OUT / "baseline/hypotheses.tsv",
    log:
        OUT / "logs" / "baseline.log",
    benchmark:
        OUT / "logs" / "baseline.benchmark.tsv"


use rule corpus as selection with:
    input:
        published("selection"),
    output:
        OUT / "selection/summary.tsv",
        OUT / "selection/hypotheses.tsv",
    log:
        OUT / "logs" / "selection.log",
    benchmark:
        OUT / "logs" / "selection.benchmark.tsv"


use rule corpus as mllr with:
    input:
        published("mllr"),
    output:
        OUT / "mllr/summary.tsv",
        OUT / "mllr/hypotheses.tsv",
    log:
        OUT / "logs" / "mllr.log",
    benchmark:
        OUT / "logs" / "mllr.benchmark.tsv"


use rule corpus as curve with:
    input:
        published("curve"),
    output:
        OUT / "curve/summary.tsv",
        OUT / "curve/hypotheses.tsv",
    log:
        OUT / "logs" / "curve.log",
    benchmark:
        OUT / "logs" / "curve.benchmark.tsv"
