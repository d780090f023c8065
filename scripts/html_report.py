from pathlib import Path

from fairstudy.config.study import Study
from fairstudy.data.cohort import Cohort
from fairstudy.report.frames import Frames, stored
from fairstudy.report.write import save_page
from fairstudy.workflow import job

job.start(snakemake.log[0])
study = Study.parse(snakemake.params.study)
frames = Frames(stored(snakemake.input.frames), study)
cohorts = dict(zip(study.grid.datasets, map(Cohort.load, snakemake.input.cohort), strict=True))
save_page(frames, cohorts, snakemake.params.notes, Path(snakemake.output.page).parent)
