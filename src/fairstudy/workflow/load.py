"""From the config that a user gave to the study that runs."""

from typing import Any

from fairstudy.config.download import DOWNLOAD
from fairstudy.config.study import Study


def settled(config: dict[str, Any]) -> dict[str, Any]:
    """Check the config and, unless `left_out` shows it was done, the user's own tables."""
    study = Study.load(config)
    learners = [study.learners[name].path for name in study.levels.learners]
    if study.mitigates or not all(it.startswith("fairstudy.") for it in learners):
        from fairstudy.workflow.compatibility import check  # imports scikit-learn

        check(study)
    own = [it for it in study.grid.datasets if not study.datasets[it].file.startswith(DOWNLOAD)]
    if not own or "left_out" in config:
        return config
    from fairstudy.workflow.preflight import settle  # slow to import, and the thesis needs none

    result = settle(config, study, own)
    # A table added to the thesis must not take samplers away from the published grid.
    return config if study.replication else result


def load(config: dict[str, Any]) -> Study:
    return Study.load(settled(config))
