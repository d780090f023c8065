from pathlib import Path

from fairstudy.config.dataset import Dataset
from fairstudy.core.frames import write_frame
from fairstudy.core.records import write_records
from fairstudy.core.resources import checksum
from fairstudy.data.download import locate
from fairstudy.data.parts import held_back, training_parts
from fairstudy.data.select import select
from fairstudy.workflow import job

job.start(snakemake.log[0])
params, output = snakemake.params, snakemake.output
dataset = Dataset.parse(params.dataset)
files = [locate(file, params.downloads) for file in dataset.files]
selection = select(files, dataset)
name = snakemake.wildcards.dataset
parts, census = training_parts(selection, dataset, name, params.splits)
census.checksums = {file.name: checksum(file) for file in files}
write_frame(output.table, selection.features)
write_records(output.parts, parts)
write_records(output.test, [held_back(selection, dataset, name, params.splits[0])])
Path(output.census).write_text(census.model_dump_json(indent=2), encoding="utf-8")
