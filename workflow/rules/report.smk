tables = [item for item in plan.items if item.kind == "table"]


rule tables:
    """Each table as CSV and LaTeX."""
    input:
        plan.frames(),
    output:
        [report(file, **marks) for file, marks in plan.marked(tables)],
    params:
        study=study.model_dump(exclude_defaults=True),
        exhibits=[item._asdict() for item in tables],
        code=fingerprint("tables"),
    log:
        plan.log("tables"),
    resources:
        **needs.summary(),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/tables.py"


for group, chapters in {"data": "4A", "thesis": "5", "findings": "B", "mitigation": "C"}.items():
    figures = [it for it in plan.items if it.kind == "figure" and it.number[0] in chapters]

    rule:
        """Each figure as PNG and PDF, in a few jobs that can run side by side."""
        name:
            f"figures_{group}"
        input:
            plan.frames(),
        output:
            [report(file, **marks) for file, marks in plan.marked(figures)],
        params:
            study=study.model_dump(exclude_defaults=True),
            exhibits=[item._asdict() for item in figures],
            code=fingerprint("figures"),
        log:
            plan.log(f"figures_{group}"),
        resources:
            **needs.summary(),
        localrule: True
        conda:
            ENV
        script:
            "../../scripts/figures.py"


rule html_report:
    """One page that opens offline."""
    input:
        frames=plan.frames(),
        cohort=plan.counted(study.grid.datasets)["cohort"],
        exhibits=[file for item in plan.items for file in plan.files(item)],
        templates=sorted(file for file in (ROOT / "report").rglob("*.*")),
    output:
        page=report(f"{plan.out}/report.html", category="Report"),
        summary=f"{plan.out}/summary.txt",
    params:
        study=study.model_dump(exclude_defaults=True),
        notes=plan.inspection.notes,
        code=fingerprint("html_report"),
    log:
        plan.log("html_report"),
    resources:
        **needs.summary(),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/html_report.py"
