"""Fills numba's cache with the tree grower."""

from fairstudy.trees.ensemble import warm_up
from fairstudy.workflow import job

job.start(snakemake.log[0])
warm_up()
