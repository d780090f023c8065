import pandas as pd

from fairstudy.config.dataset import Dataset
from fairstudy.core.frames import read_frame, write_frame
from fairstudy.core.records import read_records
from fairstudy.data.cohort import Cohort
from fairstudy.study.describe import describe
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params = snakemake.input, snakemake.params
cohort, dataset = Cohort.load(files.cohort), Dataset.parse(params.dataset)
part = cohort.marked(next(read_records(files.parts)))
frames = describe(read_frame(files.table), part, dataset, params.encodings, cohort.protected)
columns = ["step", "attribute", "group", "rows"]
frames["rows"] = pd.DataFrame(cohort.rows, columns=columns)
for name, frame in frames.items():
    write_frame(snakemake.output[name], frame.assign(dataset=snakemake.wildcards.dataset))
