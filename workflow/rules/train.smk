rule train:
    """All seeds and folds of a batch in one job: a fit takes less time than starting a job."""
    input:
        unpack(training.inputs),
        folds=f"{plan.batch}/folds.arrow",
        samples=f"{plan.batch}/samples/{{sampler}}.arrow",
    output:
        f"{plan.batch}/scores/{{sampler}}/{{learner}}.arrow",
    params:
        recipe=lambda w: training.recipe(w)._asdict(),
        code=lambda w: training.code("train", w),
    log:
        plan.log("train/{dataset}_{splits}_{seeds}/{sampler}/{learner}"),
    resources:
        **needs.fits(),
    conda:
        ENV
    script:
        "../../scripts/train.py"
