from fairstudy.config.study import Study
from fairstudy.output.tables import write_csv, write_latex
from fairstudy.report.contents import Item
from fairstudy.report.frames import Frames
from fairstudy.report.tables import build_table
from fairstudy.workflow import job

job.start(snakemake.log[0])
frames = Frames(snakemake.input, Study.parse(snakemake.params.study))
paths = iter(snakemake.output)
for given in snakemake.params.exhibits:
    item = Item(**given)
    table = build_table(frames, item)
    write_csv(next(paths), table)
    write_latex(next(paths), table, item.title)
