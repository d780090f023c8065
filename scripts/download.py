import json
from pathlib import Path

from fairstudy.config.download import Download
from fairstudy.core.resources import checksum
from fairstudy.data.download import fetch
from fairstudy.workflow import job

job.start(snakemake.log[0])
downloads = snakemake.params.downloads
receipt = {name: checksum(fetch(name, Download.parse(it))) for name, it in downloads.items()}
for output in snakemake.output:  # staging has none, so that it always runs
    Path(output).write_text(json.dumps(receipt, indent=2))
