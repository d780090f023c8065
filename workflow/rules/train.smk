rule compile:
    """Fill numba's cache once, so that the first training jobs do not all compile at once."""
    output:
        touch(f"{plan.private}/compiled"),
    params:
        code=fingerprint("compile"),
    log:
        plan.log("compile"),
    priority: 2
    resources:
        mem_mb=500,
    conda:
        ENV
    script:
        "../../scripts/compile.py"


rule train:
    """All seeds and folds of a batch in one job: a fit takes less time than starting a job."""
    input:
        parts=f"{plan.part}/parts.arrow",
        folds=f"{plan.batch}/folds.arrow",
        encoded=f"{plan.batch}/encoded.arrow",
        samples=f"{plan.batch}/samples/{{sampler}}.arrow",
        compiled=rules.compile.output,
    output:
        f"{plan.batch}/scores/{{sampler}}/{{learner}}.arrow",
    params:
        learner=lambda w: study.learners[w.learner].model_dump(),
        variants=lambda w: plan.grid(w.splits).sensitive_attribute,
        code=lambda w: fingerprint("train", study.learners[w.learner].path),
    log:
        plan.log("train/{dataset}_{splits}_{seeds}_{sampler}_{learner}"),
    resources:
        mem_mb=1000,
    conda:
        ENV
    script:
        "../../scripts/train.py"
