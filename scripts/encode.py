from fairstudy.config.dataset import Dataset
from fairstudy.core.frames import read_frame
from fairstudy.core.records import read_by_split, read_records, write_records
from fairstudy.data.encode import encode
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, dataset = snakemake.input, Dataset.parse(snakemake.params.dataset)
table, parts = read_frame(files.table), read_by_split(files.parts)
write_records(snakemake.output[0], encode(table, parts, read_records(files.folds), dataset))
