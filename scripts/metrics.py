import pandas as pd

from fairstudy.data.facts import Facts
from fairstudy.metrics.measure import data_metrics, focus_groups, model_metrics
from fairstudy.metrics.tally import read_tallies
from fairstudy.records import read_records
from fairstudy.results import write_frame
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params, output = snakemake.input, snakemake.params, snakemake.output
tallies = read_tallies(params.datasets, files.counts)
models, data = [], []
for name, facts_file, parts_file in zip(params.datasets, files.facts, files.parts, strict=True):
    facts = Facts.load(facts_file)
    parts, comparisons = map(facts.marked, read_records(parts_file)), facts.comparisons
    models.append(model_metrics(name, tallies[name], comparisons))
    data.append(data_metrics(name, parts, params.encodings, comparisons))
write_frame(output.models, pd.concat(models))
write_frame(output.data, pd.concat(data))
if output.get("focus"):
    write_frame(output.focus, focus_groups(pd.concat(data, ignore_index=True)))
