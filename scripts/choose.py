from fairstudy.config.grid import Choice
from fairstudy.core.frames import write_frame
from fairstudy.data.cohort import Cohort
from fairstudy.study.choose import candidates
from fairstudy.study.tally import read_tallies
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, name = snakemake.input, snakemake.wildcards.dataset
tally = read_tallies([name], files.counts)[name]
table = candidates(tally, Cohort.load(files.cohort), Choice.parse(snakemake.params.choice))
table.insert(0, "dataset", name)
write_frame(snakemake.output[0], table)
