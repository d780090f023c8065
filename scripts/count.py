from itertools import chain

from fairstudy.core.records import read_by_split, read_records, write_records
from fairstudy.data.cohort import Cohort
from fairstudy.study.count import model_counts
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params = snakemake.input, snakemake.params
cohort = Cohort.load(files.cohort)
parts = {split: cohort.marked(part) for split, part in read_by_split(files.parts).items()}
scored = list(zip(params.shared, files.scores, strict=True))
counts = (
    model_counts(
        parts,
        params.encodings,
        read_records(samples),
        [(keys, read_records(file)) for keys, file in scored if keys["sampler"] == sampler],
    )
    for sampler, samples in zip(params.samplers, files.samples, strict=True)
)
write_records(snakemake.output[0], chain.from_iterable(counts))
