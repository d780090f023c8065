use rule train as mitigate with:
    output:
        f"{plan.batch}/mitigated/{{sampler}}/{{learner}}/{{mitigation}}.arrow",
    log:
        plan.log("mitigate/{dataset}_{splits}_{seeds}/{sampler}/{learner}/{mitigation}"),


rule calibrate:
    """Scores for each fold's training rows, from models that did not train on them."""
    input:
        unpack(training.inputs),
        folds=f"{plan.batch}/folds.arrow",
    output:
        f"{plan.batch}/calibration/{{sampler}}/{{learner}}.arrow",
    params:
        recipe=lambda w: training.recipe(w, calibrating=True)._asdict(),
        sampler=lambda w: study.samplers[w.sampler].model_dump(),
        code=lambda w: training.code("calibrate", w, calibrating=True),
    log:
        plan.log("calibrate/{dataset}_{splits}_{seeds}/{sampler}/{learner}"),
    priority: 1
    resources:
        **needs.fits(per_fold=3),
    conda:
        ENV
    script:
        "../../scripts/calibrate.py"


rule postprocess:
    """It trains nothing: all its strengths share the models of the train rule."""
    input:
        unpack(training.inputs),
        scores=rules.train.output[0],
        calibration=rules.calibrate.output[0],
    output:
        f"{plan.batch}/decisions/{{sampler}}/{{learner}}/{{mitigation}}.arrow",
    params:
        recipe=lambda w: training.recipe(w)._asdict(),
        code=lambda w: fingerprint("postprocess", parameters=study.mitigations[w.mitigation].model_dump()),
    log:
        plan.log("postprocess/{dataset}_{splits}_{seeds}/{sampler}/{learner}/{mitigation}"),
    resources:
        **needs.codes(),
    conda:
        ENV
    script:
        "../../scripts/postprocess.py"


if study.choose:

    rule choose:
        """From the validation folds alone."""
        input:
            cohort=plan.in_part("cohort.json"),
            counts=plan.in_batches("counts.arrow"),
        output:
            f"{plan.analysis}/{{dataset}}/candidates.parquet",
        params:
            choice=study.choose.model_dump(),
            code=fingerprint("choose"),
        log:
            plan.log("choose/{dataset}"),
        resources:
            **needs.summary(),
        localrule: True
        conda:
            ENV
        script:
            "../../scripts/choose.py"

    rule final:
        """The only rule that reads the test part's labels."""
        input:
            table=plan.in_part("table.parquet"),
            parts=plan.in_part("parts.arrow"),
            cohort=plan.in_part("cohort.json"),
            test=plan.in_part("test.arrow"),
            candidates=rules.choose.output[0],
        output:
            test=f"{plan.analysis}/{{dataset}}/test.parquet",
            audits=directory(plan.audits),
            audited=plan.audited,
            pipeline=plan.pipeline,
        params:
            dataset=lambda w: plan.dataset(w.dataset),
            choice=study.choose.model_dump(),
            min_group=study.min_group,
            definitions=training.definitions(),
            code=fingerprint("final", parameters=training.definitions()),
        log:
            plan.log("final/{dataset}"),
        resources:
            **needs.refit(),
        conda:
            ENV
        script:
            "../../scripts/final.py"
