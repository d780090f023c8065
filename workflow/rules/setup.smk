rule download:
    """Verified copies go to the data folder, which studies share."""
    input:
        plan.inputs("download"),
    output:
        plan.receipt("download"),
    log:
        plan.log("download/{job}"),
    priority: 3
    resources:
        **plan.resources("download"),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule compile:
    """Fill numba's cache while the data is prepared. A job that gets there first waits for it."""
    output:
        touch(plan.receipt("compile", "trees")),
    log:
        plan.log("compile"),
    priority: 3
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/compile.py"


rule stage:
    """All that needs a network: the data and, with `--sdm conda`, the environment."""
    log:
        plan.log("stage"),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/stage.py"
