from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/jobs.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/pretrained.smk"
include: "workflow/rules/tree.smk"
include: "workflow/rules/acoustic_model.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
        rules.tables.output,
        rules.model.output,


onsuccess:
    print_new_results()
