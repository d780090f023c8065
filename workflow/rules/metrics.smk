rule count:
    """From scores to confusion counts, which is all that the metrics need."""
    input:
        parts=f"{plan.part}/parts.arrow",
        cohort=f"{plan.part}/cohort.json",
        samples=lambda w: expand(rules.resample.output, sampler=training.samplers(w), **w),
        scores=lambda w: list(training.scored(w)),
    output:
        f"{plan.batch}/counts.arrow",
    params:
        encodings=training.encodings,
        samplers=training.samplers,
        shared=lambda w: list(training.scored(w).values()),
        code=fingerprint("count"),
    log:
        plan.log("count/{dataset}_{splits}_{seeds}"),
    resources:
        **needs.codes(),
    conda:
        ENV
    script:
        "../../scripts/count.py"


rule metrics:
    """Every metric of every model in the main grid."""
    input:
        **plan.counted(study.grid.datasets),
    output:
        models=f"{plan.out}/metrics.parquet",
        data=f"{plan.analysis}/data-metrics.parquet",
        focus=f"{plan.analysis}/focus.parquet",
    params:
        datasets=study.grid.datasets,
        encodings=study.levels.encodings,
        code=fingerprint("metrics"),
    log:
        plan.log("metrics"),
    resources:
        **needs.summary(),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/metrics.py"


use rule metrics as split_metrics with:
    input:
        **plan.counted(plan.resplit, plan.repeats),
    output:
        models=f"{plan.out}/split-metrics.parquet",
        data=f"{plan.analysis}/split-data-metrics.parquet",
    params:
        datasets=plan.resplit,
        encodings=plan.pinned.encodings,
        code=fingerprint("metrics"),
    log:
        plan.log("split_metrics"),
