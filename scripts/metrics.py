import pandas as pd

from fairstudy.core.frames import write_frame
from fairstudy.core.records import read_records
from fairstudy.data.cohort import Cohort
from fairstudy.study.measure import data_metrics, focus_groups, model_metrics
from fairstudy.study.tally import read_tallies
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params, output = snakemake.input, snakemake.params, snakemake.output
tallies = read_tallies(params.datasets, files.counts)
models, data = [], []
for name, facts_file, parts_file in zip(params.datasets, files.cohort, files.parts, strict=True):
    cohort = Cohort.load(facts_file)
    parts, comparisons = map(cohort.marked, read_records(parts_file)), cohort.comparisons
    models.append(model_metrics(name, tallies[name], comparisons))
    data.append(data_metrics(name, parts, params.encodings, comparisons))
write_frame(output.models, pd.concat(models))
write_frame(output.data, pd.concat(data))
if output.get("focus"):
    write_frame(output.focus, focus_groups(pd.concat(data, ignore_index=True)))
