rule train:
    """Fit learners, and score the rows that they did not see."""
    input:
        plan.inputs("train"),
    output:
        plan.receipt("train"),
    log:
        plan.log("train/{job}"),
    priority: 1
    resources:
        **plan.resources("train"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule mitigate:
    """The same, inside a mitigation."""
    input:
        plan.inputs("mitigate"),
    output:
        plan.receipt("mitigate"),
    log:
        plan.log("mitigate/{job}"),
    priority: 1
    resources:
        **plan.resources("mitigate"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule calibrate:
    """Scores for each fold's training rows, from models that did not train on them."""
    input:
        plan.inputs("calibrate"),
    output:
        plan.receipt("calibrate"),
    log:
        plan.log("calibrate/{job}"),
    priority: 1
    resources:
        **plan.resources("calibrate"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"


rule postprocess:
    """It trains nothing: all its strengths share the models of the train rule."""
    input:
        plan.inputs("postprocess"),
    output:
        plan.receipt("postprocess"),
    log:
        plan.log("postprocess/{job}"),
    resources:
        **plan.resources("postprocess"),
    conda:
        ENV
    script:
        "../../scripts/compute.py"
