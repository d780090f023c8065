import pandas as pd

from fairstudy.core.frames import read_frame, write_frame
from fairstudy.core.records import read_records
from fairstudy.data.cohort import Cohort
from fairstudy.study.explain import first_folds, gain_shares, proxies
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params, dataset = snakemake.input, snakemake.params, snakemake.wildcards.dataset
names, part = list(read_frame(files.table).columns), next(read_records(files.parts))
folds = first_folds(next(read_records(files.folds)), read_records(files.encoded))
gains = gain_shares(dataset, names, part, folds, params.encoding, params.learners)
found = [proxies(dataset, names, part, folds, it) for it in Cohort.load(files.cohort).comparisons]
write_frame(snakemake.output.gains, gains.assign(dataset=dataset))
write_frame(snakemake.output.proxies, pd.concat(found).assign(dataset=dataset))
