from pathlib import Path

from fairstudy.config.study import Study
from fairstudy.output.startup import import_seaborn_alone
from fairstudy.report.contents import Item
from fairstudy.report.frames import Frames, stored
from fairstudy.report.write import save_figures
from fairstudy.workflow import job

job.start(snakemake.log[0])
import_seaborn_alone()
frames = Frames(stored(snakemake.input), Study.parse(snakemake.params.study))
items = [Item(**item) for item in snakemake.params.exhibits]
save_figures(frames, items, Path(snakemake.output[0]).parents[1])
