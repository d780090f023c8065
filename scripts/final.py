from pathlib import Path

from fairstudy.config.dataset import Dataset
from fairstudy.config.grid import Choice
from fairstudy.core.frames import read_frame, write_frame
from fairstudy.core.records import read_records
from fairstudy.data.cohort import Cohort
from fairstudy.study.holdout import conclude
from fairstudy.study.refit import Source
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params, output = snakemake.input, snakemake.params, snakemake.output
source = Source(
    snakemake.wildcards.dataset,
    Dataset.parse(params.dataset),
    read_frame(files.table),
    next(read_records(files.parts)),
    Cohort.load(files.cohort),
    params.definitions,
)
test, choice = next(read_records(files.test)), Choice.parse(params.choice)
paths = Path(output.pipeline), Path(output.audits)
found = conclude(source, read_frame(files.candidates), test, choice, params.min_group, *paths)
write_frame(output.test, found)
audited = "".join(f"{file}\n" for file in sorted(Path(output.audits).glob("*/**/*.*")))
Path(output.audited).write_text(audited, encoding="utf-8")
