from pathlib import Path

from fairstudy.config.dataset import Dataset
from fairstudy.config.grid import Choice
from fairstudy.data.facts import Facts
from fairstudy.final.conclude import conclude
from fairstudy.final.refit import Source
from fairstudy.records import read_records
from fairstudy.results import read_frame, write_frame
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params, output = snakemake.input, snakemake.params, snakemake.output
source = Source(
    snakemake.wildcards.dataset,
    Dataset.parse(params.dataset),
    read_frame(files.table),
    next(read_records(files.parts)),
    Facts.load(files.facts),
    params.definitions,
)
test, choice = next(read_records(files.test)), Choice.parse(params.choice)
paths = Path(output.pipeline), Path(output.audits)
found = conclude(source, read_frame(files.candidates), test, choice, params.min_group, *paths)
write_frame(output.test, found)
audited = "".join(f"{file}\n" for file in sorted(Path(output.audits).glob("*/**/*.*")))
Path(output.audited).write_text(audited, encoding="utf-8")
