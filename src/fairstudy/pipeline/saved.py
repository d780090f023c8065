"""A chosen pipeline, preparation included: it is saved, loaded, and decides on raw rows."""

import io
import pickle
import zipfile
from dataclasses import dataclass
from importlib.metadata import version
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from fairstudy.config.dataset import Reading
from fairstudy.core import formats
from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data.coded import Table
from fairstudy.data.preparation import Preparation
from fairstudy.data.read import Source
from fairstudy.data.select import sensitive_features
from fairstudy.mitigation.base import Mitigation, patterns
from fairstudy.pipeline.migration import Unpickler, migrated
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.rules import Rule, Threshold

_LIBRARIES = "fairstudy", "scikit-learn", "fairlearn", "numpy", "pandas"
_MANY = 20  # rows, of which one should hold a known value
_PROBES = 200


class About(BaseModel):
    """What a saved pipeline holds in the open, as `about.json`."""

    format: int = formats.VERSION
    configuration: dict[str, Any]
    outcomes: tuple[str, str]  # unfavourable, favourable
    preparation: Preparation
    groups: list[tuple[tuple[int, ...], int]]  # the attributes' codes, and their corrected group
    other_group: int
    versions: dict[str, str] = {name: version(name) for name in _LIBRARIES}
    probes: list[float] = []


@dataclass(frozen=True)
class SavedPipeline:
    about: About
    model: Model
    rule: Rule

    @property
    def steps(self) -> list[Any]:
        """The fitted steps in order: preparation, encoder, mitigations, learner, decision rule.

        A mitigation that keeps no single learner, such as a lottery of several, stands for it too.
        """
        nested = [self.model.estimator]
        while isinstance(nested[-1], Mitigation) and hasattr(nested[-1], "estimator_"):
            nested.append(nested[-1].estimator_)
        return [self.about.preparation, self.model.encoder, *nested, self.rule]

    def predict(
        self, data: Source, *, sheet: str | None = None, decimal: str | None = None
    ) -> pd.DataFrame:
        """Decide on each row of a frame or file with the study's columns. It needs no label.

        The result has the `decision`, spelt as the label was, whether it is `favourable`, the
        `score` before any group threshold, and how many values were `unfamiliar`: rare or unseen
        in training. Its `attrs["notes"]` says how the rows were read.
        """
        preparation = self.about.preparation
        with_sensitive = self.about.configuration["attribute_at_decision"]
        reading = Reading.parse({"sheet": sheet, "decimal": decimal})
        rows = preparation.read(data, reading, with_sensitive)
        hidden = sensitive_features(list(rows), preparation.dataset) & (not with_sensitive)
        unfamiliar = np.zeros(len(rows), int)
        for feature in compress(preparation.features, ~hidden):
            marks = feature.unfamiliar(rows[feature.name])
            if feature.name in preparation.dataset.sensitive and marks.any():
                raise FairstudyError(
                    f"Row {marks.argmax() + 1} has a {feature.name!r} that is none of the groups "
                    f"that the pipeline knows: {listing(feature.values)}."
                )
            if feature.values and marks.sum() >= _MANY and marks[rows[feature.name].notna()].all():
                raise FairstudyError(
                    f"Column {feature.name!r} has none of the values that were in training."
                )
            unfamiliar += marks
        empty = rows.isna().all(axis=1).to_numpy() & (unfamiliar > 0)
        if empty.any():
            raise FairstudyError(
                f"Row {empty.argmax() + 1} has no value in any column that the pipeline uses, so "
                "there is nothing to decide on. Fill it in or remove it."
            )
        scores, favourable = self.decide(preparation.table(rows))
        found = {"decision": np.take(self.about.outcomes, favourable), "favourable": favourable}
        found |= {"score": scores, "unfamiliar": unfamiliar}
        decided = pd.DataFrame(found, data.index if isinstance(data, pd.DataFrame) else None)
        decided.attrs["notes"] = rows.attrs["notes"]
        return decided

    def decide(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """The scores of prepared rows, and whether each decision is favourable."""
        attributes = table.coded.codes[:, -len(self.about.preparation.dataset.sensitive) :]
        cell, cells = patterns(attributes)
        known = dict(self.about.groups)
        group = np.take([known.get(tuple(it), self.about.other_group) for it in cells], cell)
        scores = self.model.scores(table, group).astype(np.float32)
        if np.isnan(scores).any():
            raise FairstudyError(f"The learner gave {np.isnan(scores).sum():,} rows no score.")
        seen = table.values(self.model.encoder.encoding)
        return scores, self.rule.decide(scores, seen, sensitive_features=group) == 1

    def save(self, path: str | Path) -> None:
        about = self.about.model_copy(update={"probes": self._probes().tolist()})
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("about.json", about.model_dump_json(indent=1))
            archive.writestr("model.pickle", pickle.dumps((self.model, self.rule)))

    def _probes(self) -> np.ndarray:
        """The answers for made-up rows, which tell whether a loaded pipeline is still itself."""
        features = self.about.preparation.features
        picks = pd.util.hash_array(np.arange(len(features) * _PROBES)).reshape(-1, _PROBES) >> 8
        rows = {}
        for feature, pick in zip(features, picks.astype(np.int64), strict=True):
            values: list = (feature.values if feature.edges is None else feature.edges) or [None]
            kind = "category" if feature.edges is None else float
            rows[feature.name] = pd.Series(np.take(values, pick % len(values)), dtype=kind)
        return np.concatenate(self.decide(self.about.preparation.table(pd.DataFrame(rows))))


def save_nothing(path: Path) -> None:
    """An empty archive, so that no earlier choice can pass for the current one."""
    zipfile.ZipFile(path, "w").close()


def load_pipeline(path: str | Path) -> SavedPipeline:
    """Open a saved pipeline. It holds a pickle, which can run code: open only those you trust."""
    try:
        with zipfile.ZipFile(path) as archive:
            if not archive.namelist():
                raise FairstudyError(f"{path} is empty: no configuration met the study's bounds.")
            about, pickled = archive.read("about.json"), archive.read("model.pickle")
    except (zipfile.BadZipFile, KeyError, IsADirectoryError):
        raise FairstudyError(f"{path} is not a saved pipeline.") from None
    formats.check_version(_Stamp.model_validate_json(about).format, path)
    known = About.model_validate_json(about)
    pins = " ".join(f"{name}=={number}" for name, number in known.versions.items())
    try:
        model, rule = Unpickler(io.BytesIO(pickled)).load()
        pipeline = SavedPipeline(known, migrated(model), rule or Threshold())
        if not np.allclose(pipeline._probes(), known.probes, rtol=0, atol=1e-4):
            raise ValueError("its answers have changed")
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise FairstudyError(
            f"{path} does not work here as it did when saved ({error}). It was made with {pins}."
        ) from None
    return pipeline


class _Stamp(BaseModel):
    format: int
