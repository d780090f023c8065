"""From the config that a user gave to the study that runs."""

from typing import Any

from fairstudy.config.download import DOWNLOAD
from fairstudy.config.study import Study


def settled(config: dict[str, Any]) -> dict[str, Any]:
    """Check the config and, unless `left_out` shows it was done, the user's own tables."""
    study = Study.load(config)
    own = [it for it in study.grid.datasets if not study.datasets[it].file.startswith(DOWNLOAD)]
    if not own or "left_out" in config:
        return config
    from fairstudy.workflow.preflight import settle  # slow to import, and the thesis needs none

    result = settle(config, study, own)
    # A table added to the thesis must not take samplers away from the published grid.
    return config if study.replication else result
