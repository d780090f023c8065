from fairstudy.analysis.choose import candidates
from fairstudy.config.grid import Choice
from fairstudy.data.facts import Facts
from fairstudy.metrics.tally import read_tallies
from fairstudy.results import write_frame
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, name = snakemake.input, snakemake.wildcards.dataset
tally = read_tallies([name], files.counts)[name]
table = candidates(tally, Facts.load(files.facts), Choice.parse(snakemake.params.choice))
table.insert(0, "dataset", name)
write_frame(snakemake.output[0], table)
