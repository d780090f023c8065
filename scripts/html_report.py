"""Reads tables of results and the figures, and writes the tables, the page and the summary."""

from fairstudy.workflow import job

job.start(snakemake.log[0])  # before the slow imports, which it speeds up

from pathlib import Path

from fairstudy.report.frames import Frames
from fairstudy.report.write import save_page, save_tables
from fairstudy.study.folder import frame_sources
from fairstudy.workflow import work

plan = work.load_plan(snakemake.config["study"])
frames = Frames(frame_sources(plan.store, plan.tasks, Path(plan.out)), plan.study)
save_tables(frames, plan.page.items, plan.out)
save_page(frames, {name: plan.store[it] for name, it in plan.cohorts.items()}, plan.notes, plan.out)
work.write_receipt(snakemake.output.receipt, snakemake.output.tables)
