from fairstudy.core.records import read_by_split, read_records, write_records
from fairstudy.study.calibrate import calibration_tasks
from fairstudy.study.recipe import Recipe
from fairstudy.study.train import fitted_scores
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, params, recipe = snakemake.input, snakemake.params, Recipe(**snakemake.params.recipe)
parts, amounts = read_by_split(files.parts), read_by_split(files.get("amounts"))
folds, encoded = read_records(files.folds), read_records(files.encoded)
tasks = calibration_tasks(
    snakemake.wildcards.dataset, parts, folds, recipe.variants, params.sampler
)
write_records(snakemake.output[0], fitted_scores(recipe, tasks, parts, encoded, amounts))
