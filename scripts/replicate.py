import pandas as pd

from fairstudy.core.frames import read_frame, write_frame
from fairstudy.data.cohort import Cohort
from fairstudy.study.tally import read_tallies
from fairstudy.thesis.replication import replicate
from fairstudy.thesis.verdicts import read_findings, verdicts
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params = snakemake.input, snakemake.params
models, data = (pd.concat(map(read_frame, paths)) for paths in (files.models, files.data))
compared = replicate(pd.read_csv(files.published, dtype={"table": str}), models, data, params.grid)
write_frame(snakemake.output.replication, compared)

judged = verdicts(
    read_findings(files.findings),
    read_tallies(params.datasets, files.counts),
    read_tallies(params.resplit, files.split_counts),
    dict(zip(params.datasets, map(Cohort.load, files.cohort), strict=True)),
    params.grid,
)
write_frame(snakemake.output.verdicts, judged)
