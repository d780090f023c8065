from pathlib import Path

from fairstudy.config.dataset import Dataset
from fairstudy.data.census import Census
from fairstudy.data.facts import Facts
from fairstudy.workflow import job

job.start(snakemake.log[0])
census = Census.model_validate_json(Path(snakemake.input[0]).read_bytes())
facts = Facts.of(census, Dataset.parse(snakemake.params.dataset), snakemake.params.fewest)
Path(snakemake.output[0]).write_text(facts.model_dump_json(indent=2), encoding="utf-8")
