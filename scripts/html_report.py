from pathlib import Path

from fairstudy.config.study import Study
from fairstudy.data.cohort import Cohort
from fairstudy.report.frames import Frames
from fairstudy.report.page import render
from fairstudy.report.summary import as_text
from fairstudy.workflow import job

job.start(snakemake.log[0])
study, page = Study.parse(snakemake.params.study), Path(snakemake.output.page)
frames = Frames(snakemake.input.frames, study)
cohort = dict(zip(study.grid.datasets, map(Cohort.load, snakemake.input.cohort), strict=True))
notes = snakemake.params.notes
page.write_text(render(frames, cohort, page.parent / "figures", notes), encoding="utf-8")
Path(snakemake.output.summary).write_text("\n\n".join([*notes, as_text(frames)]), encoding="utf-8")
