from fairstudy.config.study import Study
from fairstudy.report.contents import Item
from fairstudy.report.figures.draw import save_figure
from fairstudy.report.frames import Frames
from fairstudy.workflow import job

job.start(snakemake.log[0])
frames = Frames(snakemake.input, Study.parse(snakemake.params.study))
paths = iter(snakemake.output)
for item in snakemake.params.exhibits:
    save_figure(frames, Item(**item), png=next(paths), pdf=next(paths))
