"""Fills the data folder with the study's downloads."""

from fairstudy.data.download import fetch_all
from fairstudy.workflow import job, work

job.start(snakemake.log[0])
fetch_all(work.load_plan(snakemake.config["study"]).downloads)
