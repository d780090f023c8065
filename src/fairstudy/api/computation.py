"""A study's tasks, computed in this process as they are asked for."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fairstudy.config.builtin import BUILTIN
from fairstudy.config.download import FRAME
from fairstudy.config.study import Study
from fairstudy.core.errors import FairstudyError, require_known
from fairstudy.core.stores import MemoryStore
from fairstudy.core.tasks import substituted
from fairstudy.study.inspection import own_checksums
from fairstudy.study.tally import Tally
from fairstudy.study.wiring.results import Wiring


class Computation(Wiring):
    def __init__(self, study: Study, frames: Mapping[str, pd.DataFrame] | None = None) -> None:
        super().__init__(study, own_checksums(study), frames)
        self.store = MemoryStore()

    def __getitem__(self, wanted: Any) -> Any:
        """The value of a result, or of a list, dict or named tuple of results."""
        return substituted(wanted, self.store.__getitem__)

    def tally(self, name: str) -> Tally:
        return Tally.measured(self[self.with_errors([name])[name]])


def with_frames(config: Mapping[str, Any], frames: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """The config, with each of these datasets marked as given in memory."""
    datasets = dict(config.get("datasets") or {})
    require_known("dataset in data", frames, datasets | BUILTIN["datasets"])
    for name, frame in frames.items():
        if not isinstance(frame, pd.DataFrame):
            raise FairstudyError(f"data[{name!r}] must be a pandas DataFrame.")
        given = datasets.get(name, {})
        if "file" not in given and "label" not in given:  # it amends a built-in dataset
            given = BUILTIN["datasets"].get(name, {}) | given
        datasets[name] = given | {"file": FRAME + name}
    return {**config, "datasets": datasets}
