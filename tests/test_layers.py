from speakertree.pipeline.code import PACKAGE, modules_used

ROWS = [
    ["corpus"],
    ["frontend"],
    ["gmm"],
    ["tree", "hmm", "pretrained"],
    ["decode"],
    ["adapt"],
    ["study"],
    ["report"],
    ["pipeline"],
]


def test_a_package_imports_only_from_the_rows_above_its_own():
    for row, packages in enumerate(ROWS):
        for package in packages:
            forbidden = {"api", "cli", *(name for names in ROWS[row:] for name in names)} - {package}
            for file in (PACKAGE / package).rglob("[!_]*.py"):
                used = modules_used(".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts))
                assert not {module.split(".")[1] for module in used} & forbidden, file


def test_a_jobs_code_includes_what_it_reaches_indirectly():
    assert {"speakertree.gmm.simd", "speakertree.gmm.kernels"} <= set(modules_used("speakertree.pipeline.stages.tree"))
