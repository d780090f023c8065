rule remember:
    """Without its own folder, Snakemake cannot tell what is stale. Losing this re-runs it all."""
    output:
        touch(plan.memory),
    localrule: True


rule download:
    """Verified copies go to the data folder, which studies share. The output is a receipt."""
    input:
        plan.memory,
    output:
        f"{plan.out}/downloads/{{dataset}}.json",
    params:
        downloads=lambda w: plan.downloads(w.dataset),
    log:
        plan.log("download/{dataset}"),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/download.py"


rule compile:
    """Fill numba's cache while the data is prepared. A job that gets there first waits for it."""
    output:
        touch(plan.compiled),
    params:
        code=fingerprint("compile"),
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
    params:
        downloads=plan.downloads(*study.grid.datasets),
    log:
        plan.log("stage"),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/download.py"
