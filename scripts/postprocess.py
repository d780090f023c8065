from fairstudy.core.records import read_by_split, read_records, write_records
from fairstudy.study.postprocess import decisions
from fairstudy.study.recipe import Recipe
from fairstudy.workflow import job

job.start(snakemake.log[0])
files, recipe = snakemake.input, Recipe(**snakemake.params.recipe)
parts, amounts = read_by_split(files.parts), read_by_split(files.get("amounts"))
scores, calibration, encoded = map(read_records, (files.scores, files.calibration, files.encoded))
name = snakemake.wildcards.dataset
write_records(
    snakemake.output[0], decisions(name, recipe, scores, calibration, parts, encoded, amounts)
)
