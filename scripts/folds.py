from fairstudy.core.records import read_records, write_records
from fairstudy.data.split import assignments
from fairstudy.workflow import job

job.start(snakemake.log[0])
params, parts = snakemake.params, read_records(snakemake.input.parts)
folds = assignments(snakemake.wildcards.dataset, parts, params.seeds, params.folds)
write_records(snakemake.output[0], folds)
