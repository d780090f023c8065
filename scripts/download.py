import json
from pathlib import Path

from fairstudy.config.download import Download
from fairstudy.data.download import checksum, fetch
from fairstudy.workflow import job

job.start(snakemake.log[0])
downloads = snakemake.params.downloads
receipt = {name: checksum(fetch(name, Download.parse(it))) for name, it in downloads.items()}
Path(snakemake.output[0]).write_text(json.dumps(receipt, indent=2))
