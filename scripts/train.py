from fairstudy.records import read_by_split, read_records, write_records
from fairstudy.train import validation_scores
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params = snakemake.input, snakemake.params
scores = validation_scores(
    snakemake.wildcards.dataset,
    read_by_split(files.parts),
    read_records(files.folds),
    read_records(files.encoded),
    read_records(files.samples),
    params.learner,
    params.variants,
)
write_records(snakemake.output[0], scores)
