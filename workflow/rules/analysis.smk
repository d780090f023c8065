rule describe:
    """The training part before any model."""
    input:
        table=plan.in_part("table.parquet"),
        parts=plan.in_part("parts.arrow"),
        cohort=plan.in_part("cohort.json"),
    output:
        features=f"{plan.analysis}/{{dataset}}/features.parquet",
        associations=f"{plan.analysis}/{{dataset}}/associations.parquet",
        rows=f"{plan.analysis}/{{dataset}}/rows.parquet",
    params:
        dataset=lambda w: plan.dataset(w.dataset),
        encodings=study.binned,
        code=fingerprint("describe"),
    log:
        plan.log("describe/{dataset}"),
    resources:
        **needs.table(),
    conda:
        ENV
    script:
        "../../scripts/describe.py"


rule explain:
    """What the trees use, and what stands in for the sensitive attribute."""
    input:
        table=plan.in_part("table.parquet"),
        parts=plan.in_part("parts.arrow"),
        cohort=plan.in_part("cohort.json"),
        folds=plan.in_batches("folds.arrow")[0],
        encoded=plan.in_batches("encoded.arrow")[0],
    output:
        gains=f"{plan.analysis}/{{dataset}}/gains.parquet",
        proxies=f"{plan.analysis}/{{dataset}}/proxies.parquet",
    params:
        encoding=study.binned[0],
        learners=training.trees(),
        code=fingerprint("explain"),
    log:
        plan.log("explain/{dataset}"),
    resources:
        **needs.table(),
    conda:
        ENV
    script:
        "../../scripts/explain.py"


rule analyse:
    """Effects, their uncertainty, and every configuration's standing."""
    input:
        **plan.counted(study.grid.datasets),
    output:
        effects=f"{plan.analysis}/effects.parquet",
        variation=f"{plan.analysis}/variation.parquet",
        agreement=f"{plan.analysis}/agreement.parquet",
        standings=f"{plan.analysis}/standings.parquet",
        **{"frontier": f"{plan.analysis}/frontier.parquet"} if study.mitigates else {},
    params:
        datasets=study.grid.datasets,
        metrics=study.metrics,
        reported=study.reported,
        grid=study.grid.factors,
        code=fingerprint("analyse"),
    log:
        plan.log("analyse"),
    resources:
        **needs.summary(),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/analyse.py"


if study.replication:

    rule replicate:
        """Compare with the published values, and judge the published findings."""
        input:
            **plan.counted(plan.pinned.datasets),
            split_counts=plan.counted(plan.resplit, plan.repeats)["counts"],
            models=[rules.metrics.output.models] + [rules.split_metrics.output.models] * bool(plan.resplit),
            data=[rules.metrics.output.data] + [rules.split_metrics.output.data] * bool(plan.resplit),
            published=plan.reference(study.replication.published),
            findings=plan.reference(study.replication.findings),
        output:
            replication=f"{plan.analysis}/replication.parquet",
            verdicts=f"{plan.analysis}/verdicts.parquet",
        params:
            grid=study.replication.grid.model_dump(),
            datasets=plan.pinned.datasets,
            resplit=plan.resplit,
            code=fingerprint("replicate"),
        log:
            plan.log("replicate"),
        resources:
            **needs.summary(),
        localrule: True
        conda:
            ENV
        script:
            "../../scripts/replicate.py"
