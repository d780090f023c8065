import pandas as pd

from fairstudy.analysis.analyse import analyse
from fairstudy.data.facts import Facts
from fairstudy.metrics.tally import read_tallies
from fairstudy.results import write_frame
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params = snakemake.input, snakemake.params
tallies = read_tallies(params.datasets, files.counts)
found = [
    analyse(name, tally, Facts.load(facts), params.metrics, params.reported, params.grid)
    for (name, tally), facts in zip(tallies.items(), files.facts, strict=True)
]
for name, path in snakemake.output.items():
    write_frame(path, pd.concat(frames[name] for frames in found if name in frames))
