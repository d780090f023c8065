rule export:
    """Put the results where people look for them: metrics.parquet, analysis/, audits/, private/."""
    input:
        plan.waits_for(plan.export),
    output:
        plan.exported(),
        receipt=plan.export.receipt,
    log:
        plan.log("export"),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/export.py"


for pack, figures in enumerate(plan.figures):

    rule:
        """Each figure as PNG and PDF, in a few jobs that can run side by side."""
        name:
            f"figures_{pack + 1}"
        input:
            plan.waits_for(figures),
        output:
            files=[report(file, **marks) for file, marks in plan.marked(figures.items)],
            receipt=figures.receipt,
        params:
            pack=pack,
        log:
            plan.log(f"figures/{pack + 1}"),
        priority: 1
        localrule: True
        conda:
            ENV
        script:
            "../../scripts/figures.py"


rule html_report:
    """Each table as CSV and LaTeX, and one page that opens offline."""
    input:
        plan.waits_for(plan.page),
        [ancient(it.receipt) for it in plan.figures],
    output:
        report(f"{plan.out}/report.html", category="Report"),
        f"{plan.out}/summary.txt",
        tables=[report(file, **marks) for file, marks in plan.marked(plan.page.items)],
        receipt=plan.page.receipt,
    log:
        plan.log("html_report"),
    localrule: True
    conda:
        ENV
    script:
        "../../scripts/html_report.py"
