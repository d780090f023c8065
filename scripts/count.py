from itertools import chain

from fairstudy.metrics.count import model_counts
from fairstudy.records import read_by_split, read_records, write_records
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, grid = snakemake.input, snakemake.params.grid
parts, scores = read_by_split(files.parts), map(read_records, files.scores)
counts = (
    model_counts(
        parts,
        grid["encodings"],
        sampler,
        read_records(samples),
        {learner: next(scores) for learner in grid["learners"]},
    )
    for sampler, samples in zip(grid["samplers"], files.samples, strict=True)
)
write_records(snakemake.output[0], chain.from_iterable(counts))
