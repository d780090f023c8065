import pandas as pd

from fairstudy.core.frames import write_frame
from fairstudy.data.cohort import Cohort
from fairstudy.study.analyse import analyse
from fairstudy.study.tally import read_tallies
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params = snakemake.input, snakemake.params
tallies = read_tallies(params.datasets, files.counts)
found = [
    analyse(name, tally, Cohort.load(cohort), params.metrics, params.reported, params.grid)
    for (name, tally), cohort in zip(tallies.items(), files.cohort, strict=True)
]
for name, path in snakemake.output.items():
    write_frame(path, pd.concat(frames[name] for frames in found if name in frames))
