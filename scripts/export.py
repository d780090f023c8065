"""Copies results from the store to their places in the study's folder, or links to them."""

from pathlib import Path

from fairstudy.study.folder import export
from fairstudy.workflow import job, work

job.start(snakemake.log[0])
plan = work.load_plan(snakemake.config["study"])
work.write_receipt(snakemake.output.receipt, export(plan.store, plan.tasks, Path(plan.out)))
