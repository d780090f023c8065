from fairstudy.core.records import read_by_split, read_records, write_records
from fairstudy.study.resample import samples
from fairstudy.workflow import job

job.start(snakemake.log[0])
parts, folds = read_by_split(snakemake.input.parts), read_records(snakemake.input.folds)
params = snakemake.params
drawn = samples(snakemake.wildcards.dataset, parts, folds, params.encodings, params.sampler)
write_records(snakemake.output[0], drawn)
