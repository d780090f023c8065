from fairstudy.core.frames import read_frame
from fairstudy.core.records import read_by_split, write_records
from fairstudy.data.encode import amounts
from fairstudy.workflow import job

job.start(snakemake.log[0])
files = snakemake.input
write_records(snakemake.output[0], amounts(read_frame(files.table), read_by_split(files.parts)))
