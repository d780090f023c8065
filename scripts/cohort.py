from pathlib import Path

from fairstudy.config.dataset import Dataset
from fairstudy.data.cohort import Cohort
from fairstudy.data.headcount import HeadCount
from fairstudy.workflow import job

job.start(snakemake.log[0])
heads = HeadCount.model_validate_json(Path(snakemake.input[0]).read_bytes())
cohort = Cohort.of(heads, Dataset.parse(snakemake.params.dataset), snakemake.params.fewest)
Path(snakemake.output[0]).write_text(cohort.model_dump_json(indent=2), encoding="utf-8")
