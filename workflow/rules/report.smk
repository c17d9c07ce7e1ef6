use rule corpus as tables with:
    input:
        published("tables"),
    output:
        OUT / "tables/excluded.tsv",
        OUT / "tables/identification.tsv",
        OUT / "tables/hypotheses.tsv",
        report(OUT / "tables" / "summary.tsv", category="Results"),
    log:
        OUT / "logs" / "tables.log",
    benchmark:
        OUT / "logs" / "tables.benchmark.tsv"


use rule corpus as model with:
    input:
        published("model"),
    output:
        OUT / "model/recogniser.npz",
        OUT / "model/settings.json",
    log:
        OUT / "logs" / "model.log",
    benchmark:
        OUT / "logs" / "model.benchmark.tsv"


use rule corpus as report with:
    input:
        published("report"),
    output:
        report(OUT / "report.html", category="Results"),
    log:
        OUT / "logs" / "report.log",
    benchmark:
        OUT / "logs" / "report.benchmark.tsv"
