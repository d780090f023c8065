"""A finished study's stored tables, as figures, tables and text look them up."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from fairstudy.config.levels import NO_MITIGATION
from fairstudy.config.study import Study
from fairstudy.metrics.catalogue import THESIS_METRICS
from fairstudy.report.words import spoken
from fairstudy.study.tally import classifier


class Frames:
    """`frames("effects", dataset="adult")` gives those rows of the frame named effects.

    `sources` has a function for each name, which gives the frame's parts: one, or one per dataset.
    "metrics" and "pooled" have the main grid without mitigation: a mean over anything else would
    be lopsided.
    """

    def __init__(
        self, sources: Mapping[str, Callable[[], Sequence[pd.DataFrame]]], study: Study
    ) -> None:
        self.study = study
        self._sources = sources
        self._read: dict[str, pd.DataFrame] = {}

    def __call__(self, name: str, **values: Any) -> pd.DataFrame:
        if name not in self._read:
            frame = self.whole(name)
            if name in ("metrics", "pooled"):
                grid = self.study.grid.factors | {"mitigation": [NO_MITIGATION]}
                frame = frame[frame[list(grid)].isin(grid).all(axis=1)]
            if {"learner", "sensitive_attribute"} <= set(frame.columns) and len(frame):
                frame["classifier"] = classifier(frame)
            self._read[name] = frame
        frame = self._read[name]
        for key, value in values.items():
            frame = frame[frame[key] == value]
        return frame

    def to_average(self, **values: Any) -> pd.DataFrame:
        """Each configuration's pooled metrics; or each fold's, where the thesis averaged those.

        Noise inflates a single fold's absolute gap, and so any mean of such gaps.
        """
        is_thesis = self.study.replication and set(self.study.reported) <= set(THESIS_METRICS)
        return self("metrics" if is_thesis else "pooled", **values)

    def whole(self, name: str) -> pd.DataFrame:
        """A frame with all of its rows, on the main grid or not."""
        parts = self._sources[name]()
        return pd.concat([it for it in parts if len(it)] or parts, ignore_index=True)

    def group(self, row: Any) -> str:
        """A row's group in a sentence. Where there are several attributes, it says whose."""
        if len(self.study.datasets[row.dataset].sensitive) > 1:
            return f"{spoken(row.group)} ({row.attribute})"
        return spoken(row.group)

    def heading_of(self, dataset: str) -> str:
        """For what covers all of a dataset's groups."""
        first, *others = self("focus", dataset=dataset).to_dict("records")
        return self.study.titles[dataset] if others else self.heading_of_all(first)

    def subjects(self) -> list[dict[str, str]]:
        """Each dataset and attribute, with the group in focus and its reference."""
        return self("focus").to_dict("records")

    def subject(self, dataset: str | None, attribute: str | None) -> dict[str, str]:
        return self("focus", dataset=dataset, attribute=attribute).iloc[0].to_dict()

    def heading(self, subject: dict[str, str]) -> str:
        title = self.study.titles[subject["dataset"]]
        group, reference = spoken(subject["group"]), spoken(subject["reference"])
        return f"{title}, {subject['attribute']}: {group} against {reference}"

    def heading_of_all(self, subject: dict[str, str]) -> str:
        """For a figure that shows every group of the subject's attribute."""
        data = self("data-metrics", dataset=subject["dataset"], attribute=subject["attribute"])
        if data["group"].nunique() > 1:
            subject = subject | {"group": "each group"}
        return self.heading(subject)
