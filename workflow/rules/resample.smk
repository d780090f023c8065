rule folds:
    """Under one seed, every configuration of a dataset uses the same folds."""
    input:
        parts=f"{plan.part}/parts.arrow",
    output:
        f"{plan.batch}/folds.arrow",
    params:
        seeds=lambda w: numbers(w.seeds),
        folds=study.folds,
        code=fingerprint("folds"),
    log:
        plan.log("folds/{dataset}_{splits}_{seeds}"),
    priority: 2
    resources:
        **needs.codes(),
    conda:
        ENV
    script:
        "../../scripts/folds.py"


rule resample:
    """Every learner gets the same samples."""
    input:
        parts=f"{plan.part}/parts.arrow",
        folds=f"{plan.batch}/folds.arrow",
    output:
        f"{plan.batch}/samples/{{sampler}}.arrow",
    params:
        encodings=training.sampled,
        sampler=lambda w: study.samplers[w.sampler].model_dump(),
        code=lambda w: fingerprint("resample", parameters=study.samplers[w.sampler].model_dump()),
    log:
        plan.log("resample/{dataset}_{splits}_{seeds}/{sampler}"),
    resources:
        **needs.codes(),
    conda:
        ENV
    script:
        "../../scripts/resample.py"
