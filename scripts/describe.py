import pandas as pd

from fairstudy.analysis.describe import describe
from fairstudy.config.dataset import Dataset
from fairstudy.data.facts import Facts
from fairstudy.records import read_records
from fairstudy.results import read_frame, write_frame
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params = snakemake.input, snakemake.params
facts, dataset = Facts.load(files.facts), Dataset.parse(params.dataset)
part = facts.marked(next(read_records(files.parts)))
frames = describe(read_frame(files.table), part, dataset, params.encodings, facts.protected)
columns = ["step", "attribute", "group", "rows"]
frames["rows"] = pd.DataFrame(facts.rows, columns=columns)
for name, frame in frames.items():
    write_frame(snakemake.output[name], frame.assign(dataset=snakemake.wildcards.dataset))
