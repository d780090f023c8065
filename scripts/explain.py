import pandas as pd

from fairstudy.analysis.explain import first_folds, gain_shares, proxies
from fairstudy.data.facts import Facts
from fairstudy.records import read_records
from fairstudy.results import read_frame, write_frame
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params, dataset = snakemake.input, snakemake.params, snakemake.wildcards.dataset
names, part = list(read_frame(files.table).columns), next(read_records(files.parts))
folds = first_folds(next(read_records(files.folds)), read_records(files.encoded))
gains = gain_shares(dataset, names, part, folds, params.encoding, params.learners)
found = [proxies(dataset, names, part, folds, it) for it in Facts.load(files.facts).comparisons]
write_frame(snakemake.output.gains, gains.assign(dataset=dataset))
write_frame(snakemake.output.proxies, pd.concat(found).assign(dataset=dataset))
