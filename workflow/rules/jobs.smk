# The rule that every cached job extends. docs/architecture.md explains how jobs get their keys.
KEY = "[0-9a-f]{20}"


rule cached:
    input:
        lambda wildcards: cached_head(wildcards)["inputs"],
    output:
        directory(CACHE / "{stage}" / "{key}"),
    log:
        CACHE / "{stage}" / "{key}.log",
    benchmark:
        CACHE / "{stage}" / "{key}.benchmark.tsv"
    wildcard_constraints:
        stage="none",
        key=KEY,
    priority: lambda wildcards: cached_head(wildcards)["hours"]  # the largest first, so that all end together
    conda:
        "../envs/speakertree.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000, 100),
        runtime=growing(15, 1),
    params:
        library=LIBRARY,
        code=lambda wildcards: cached_head(wildcards)["code"],
    script:
        "../scripts/cached.py"
