"""Any stage's job: reads the results that its tasks need from the store, and adds its own."""

from fairstudy.workflow import job, work

job.start(snakemake.log[0])
plan = work.load_plan(snakemake.config["study"])
work.write_receipt(snakemake.output[0], work.compute(plan, snakemake.rule, snakemake.wildcards.job))
