rule count:
    """From decisions to confusion counts, which is all that the metrics need."""
    input:
        plan.inputs("count"),
    output:
        plan.receipt("count"),
    log:
        plan.log("count/{job}"),
    resources:
        **plan.resources("count"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule metrics:
    """Every model's metrics; effects and standings; the choice; the replication."""
    input:
        plan.inputs("metrics"),
    output:
        plan.receipt("metrics"),
    log:
        plan.log("metrics/{job}"),
    resources:
        **plan.resources("metrics"),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule describe:
    """The training part, what the trees use, and what stands in for the attribute."""
    input:
        plan.inputs("describe"),
    output:
        plan.receipt("describe"),
    log:
        plan.log("describe/{job}"),
    resources:
        **plan.resources("describe"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule refit:
    """Fit the chosen pipeline. The only rule that reads the test part's labels."""
    input:
        plan.inputs("refit"),
    output:
        plan.receipt("refit"),
    log:
        plan.log("refit/{job}"),
    resources:
        **plan.resources("refit"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"
