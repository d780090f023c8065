rule filter_and_split:
    """The table, its test part and its folds. No identifier gets past this rule."""
    input:
        plan.inputs("filter_and_split"),
    output:
        plan.receipt("filter_and_split"),
    log:
        plan.log("filter_and_split/{job}"),
    priority: 2
    resources:
        **plan.resources("filter_and_split"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule encode:
    """Discretise and code the features, once or in each fold. All encodings read these codes."""
    input:
        plan.inputs("encode"),
    output:
        plan.receipt("encode"),
    log:
        plan.log("encode/{job}"),
    priority: 2
    resources:
        **plan.resources("encode"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule resample:
    """Each fold's sample, as a weight for each row."""
    input:
        plan.inputs("resample"),
    output:
        plan.receipt("resample"),
    log:
        plan.log("resample/{job}"),
    priority: 2
    resources:
        **plan.resources("resample"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"
