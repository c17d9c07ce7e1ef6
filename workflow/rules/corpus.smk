checkpoint download:
    output:
        directory(download_folder(SETTINGS)),
    log:
        f"{download_folder(SETTINGS)}.log",
    benchmark:
        f"{download_folder(SETTINGS)}.benchmark.tsv"
    localrule: True  # compute nodes are often offline
    conda:
        "../envs/speakertree.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=lambda wildcards, attempt: 120 * attempt,
    params:
        library=LIBRARY,
        download=SETTINGS.download and SETTINGS.download.model_dump(),
    script:
        "../scripts/download.py"


# Every other target extends this rule.
rule corpus:
    input:
        published("corpus"),
    output:
        OUT / "corpus" / "manifest.tsv",
        OUT / "corpus" / "missing_words.tsv",
    log:
        OUT / "logs" / "corpus.log",
    benchmark:
        OUT / "logs" / "corpus.benchmark.tsv"
    conda:
        "../envs/speakertree.yaml"
    threads: 1
    resources:
        mem_mb=growing(1500, 20),
        runtime=growing(15, 0.2),
    params:
        library=LIBRARY,
    script:
        "../scripts/publish.py"
