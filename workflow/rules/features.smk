# One job finds voice activity and features, so that each recording is decoded once.
use rule cached as extract_features with:
    wildcard_constraints:
        stage="features",
        key=KEY,
    resources:
        mem_mb=growing(800, 100),
        runtime=growing(10, 1),


use rule corpus as vad with:
    input:
        published("vad"),
    output:
        OUT / "vad.tsv",
    log:
        OUT / "logs" / "vad.log",
    benchmark:
        OUT / "logs" / "vad.benchmark.tsv"


use rule corpus as features with:
    input:
        published("features"),
    output:
        OUT / "features.tsv",
    log:
        OUT / "logs" / "features.log",
    benchmark:
        OUT / "logs" / "features.benchmark.tsv"
