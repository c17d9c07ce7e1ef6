# These run only when `frontend` names a Whisper model. Ask for a GPU for the first two with --set-resources.
use rule cached as run_encoder with:
    wildcard_constraints:
        stage="encode",
        key=KEY,
    conda:
        "../envs/whisper.yaml"
    resources:
        mem_mb=growing(3000, 1500),
        runtime=growing(20, 60),


use rule cached as transcribe_stock with:
    wildcard_constraints:
        stage="stock",
        key=KEY,
    conda:
        "../envs/whisper.yaml"
    resources:
        mem_mb=growing(6000, 500),
        runtime=growing(30, 600),


use rule cached as learn_projection with:
    wildcard_constraints:
        stage="projection",
        key=KEY,
    conda:
        "../envs/whisper.yaml"
    resources:
        mem_mb=growing(2000, 1500),
        runtime=growing(15, 2),


use rule cached as project_features with:
    wildcard_constraints:
        stage="reduce",
        key=KEY,
    resources:
        mem_mb=growing(1000, 500),
        runtime=growing(10, 1),
