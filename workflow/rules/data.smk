rule filter_and_split:
    """No identifier gets past this rule."""
    input:
        lambda w: plan.receipts(w.dataset),
        plan.memory,
    output:
        table=f"{plan.part}/table.parquet",
        parts=f"{plan.part}/parts.arrow",
        census=f"{plan.part}/census.json",
        test=f"{plan.part}/test.arrow",
    params:
        dataset=lambda w: plan.unbinned(w.dataset),
        downloads=lambda w: plan.downloads(w.dataset),
        checksums=lambda w: plan.checksums(w.dataset),
        splits=lambda w: numbers(w.splits),
        code=fingerprint("filter_and_split"),
    log:
        plan.log("filter_and_split/{dataset}_{splits}"),
    resources:
        **needs.table(),
    conda:
        ENV
    script:
        "../../scripts/filter_and_split.py"


rule cohort:
    """Which groups are compared. No model depends on it."""
    input:
        rules.filter_and_split.output.census,
    output:
        f"{plan.part}/cohort.json",
    params:
        dataset=lambda w: plan.dataset(w.dataset),
        fewest=study.fewest,
        code=fingerprint("cohort"),
    log:
        plan.log("cohort/{dataset}_{splits}"),
    priority: 3
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/cohort.py"


rule encode:
    """Discretise and code the features, once or in each fold. All encodings read these codes."""
    input:
        table=f"{plan.part}/table.parquet",
        parts=f"{plan.part}/parts.arrow",
        folds=f"{plan.batch}/folds.arrow",
    output:
        f"{plan.batch}/encoded.arrow",
    params:
        dataset=lambda w: plan.modelled(w.dataset),
        code=fingerprint("encode"),
    log:
        plan.log("encode/{dataset}_{splits}_{seeds}"),
    resources:
        **needs.table(),
    conda:
        ENV
    script:
        "../../scripts/encode.py"


rule amounts:
    """The numbers before binning, for the numeric encoding."""
    input:
        table=f"{plan.part}/table.parquet",
        parts=f"{plan.part}/parts.arrow",
    output:
        f"{plan.part}/amounts.arrow",
    params:
        code=fingerprint("amounts"),
    log:
        plan.log("amounts/{dataset}_{splits}"),
    resources:
        **needs.table(),
    conda:
        ENV
    script:
        "../../scripts/amounts.py"
