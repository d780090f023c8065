"""Reads tables of results from the store, and writes some of the figures as PNG and PDF."""

from fairstudy.workflow import job

job.start(snakemake.log[0])  # before the slow imports, which it speeds up

from pathlib import Path

from fairstudy.output.startup import import_seaborn_alone
from fairstudy.report.frames import Frames
from fairstudy.report.write import save_figures
from fairstudy.study.folder import frame_sources
from fairstudy.workflow import work

import_seaborn_alone()
plan = work.load_plan(snakemake.config["study"])
frames = Frames(frame_sources(plan.store, plan.tasks, Path(plan.out)), plan.study)
save_figures(frames, plan.figures[snakemake.params.pack].items, plan.out)
work.write_receipt(snakemake.output.receipt, snakemake.output.files)
