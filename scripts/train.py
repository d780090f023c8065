from fairstudy.core.records import read_by_split, read_records, write_records
from fairstudy.study.recipe import Recipe
from fairstudy.study.train import fitted_scores, validation_tasks
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, recipe = snakemake.input, Recipe(**snakemake.params.recipe)
parts, amounts = read_by_split(files.parts), read_by_split(files.get("amounts"))
folds, samples, encoded = map(read_records, (files.folds, files.samples, files.encoded))
tasks = validation_tasks(snakemake.wildcards.dataset, parts, folds, samples)
write_records(snakemake.output[0], fitted_scores(recipe, tasks, parts, encoded, amounts))
