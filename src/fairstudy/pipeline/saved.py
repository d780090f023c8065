"""A chosen pipeline, preparation included: it is saved, loaded, and decides on raw rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from itertools import compress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, PositiveInt, StringConstraints, field_validator

from fairstudy.config.dataset import Reading
from fairstudy.core import formats
from fairstudy.core.errors import FairstudyError, listing
from fairstudy.data.coded import Table
from fairstudy.data.preparation import Preparation
from fairstudy.data.read import Source
from fairstudy.data.select import sensitive_features
from fairstudy.mitigation.base import Mitigation, patterns
from fairstudy.pipeline.migration import migrated
from fairstudy.pipeline.model import Model
from fairstudy.pipeline.rules import Rule, Threshold, favourable
from fairstudy.pipeline.storage import archive, building, document, pickles, values
from fairstudy.pipeline.storage.inert import Description

_LIBRARIES = "fairstudy", "scikit-learn", "fairlearn", "numpy", "pandas"
_VERSIONS = {name: version(name) for name in _LIBRARIES}
_MANY = 20  # rows, of which one should hold a known value
_PROBES = 200
# A message shows the versions as arguments for an installer, so they hold nothing else.
_Pin = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9.+_-]*$")]


class About(BaseModel):
    """What a saved pipeline holds in the open, as `about.json`."""

    format: int = formats.VERSION
    configuration: dict[str, Any]
    outcomes: tuple[str, str]  # unfavourable, favourable
    preparation: Preparation
    groups: list[tuple[tuple[int, ...], int]]  # the attributes' codes, and their corrected group
    other_group: int
    versions: dict[_Pin, _Pin] = _VERSIONS
    probes: list[float] = []

    @field_validator("configuration")
    @classmethod
    def _says_what_deciding_needs(cls, configuration: dict[str, Any]) -> dict[str, Any]:
        if "attribute_at_decision" not in configuration:
            raise ValueError("attribute_at_decision is missing")
        return configuration


@dataclass(frozen=True)
class SavedPipeline:
    """A fitted pipeline, from raw rows to decisions. `load_pipeline` opens one.

    Parameters
    ----------
    about : About
        Its configuration, and how it prepares rows.
    model : Model
        Gives prepared rows their scores.
    rule : Rule
        Turns the scores into decisions.

    Examples
    --------
    >>> [type(step).__name__ for step in load_pipeline("pipeline.zip").steps]
    ['Preparation', 'Encoder', 'Reweighing', 'LogisticRegression', 'Threshold']
    """

    about: About
    model: Model
    rule: Rule

    @property
    def steps(self) -> list[Any]:
        """The fitted steps in order: preparation, encoder, mitigations, learner, decision rule.

        A mitigation that keeps no single learner, such as a mixture of several, stands for it too.
        """
        nested = [self.model.estimator]
        while isinstance(nested[-1], Mitigation) and hasattr(nested[-1], "estimator_"):
            nested.append(nested[-1].estimator_)
        return [self.about.preparation, self.model.encoder, *nested, self.rule]

    def predict(
        self, data: Source, *, sheet: str | None = None, decimal: str | None = None
    ) -> pd.DataFrame:
        """Decide on each row of a frame or file with the study's columns. It needs no label.

        Parameters
        ----------
        data : DataFrame, str or Path
            The rows.
        sheet : str, optional
            The sheet of a workbook.
        decimal : {".", ","}, optional
            The decimal mark, if it is not that of the study's file.

        Returns
        -------
        DataFrame
            The `decision`, spelt as the label was, whether it is `favourable`, the `score` before
            any group threshold, and how many values were `unfamiliar`: rare or unseen in training.
            Its `attrs["notes"]` says how the rows were read.
        """
        preparation = self.about.preparation
        with_sensitive = self.about.configuration["attribute_at_decision"]
        reading = Reading.parse({"sheet": sheet, "decimal": decimal})
        rows = preparation.read(data, reading, with_sensitive)
        used = preparation.features
        if not with_sensitive:
            used = list(compress(used, ~sensitive_features(list(rows), preparation.dataset)))
        unfamiliar = np.zeros(len(rows), int)
        for feature in used:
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
        scores, selected = self.decide(preparation.table(rows))
        found = {"decision": np.take(self.about.outcomes, selected), "favourable": selected}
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
            raise FairstudyError(f"The learner gave no score for {np.isnan(scores).sum():,} rows.")
        return scores, favourable(self.rule, scores, table, self.model.encoder.encoding, group)

    def save(self, path: str | Path) -> None:
        """Write the pipeline to `path`, in the current format. On failure, nothing is written."""
        try:
            members = _written((self.model, self.rule))
        except FairstudyError as error:
            raise FairstudyError(f"The pipeline cannot be saved: {error}.") from None
        today = {"format": formats.VERSION, "versions": _VERSIONS}
        about = self.about.model_copy(update=today | {"probes": self._probes().tolist()})
        archive.write(path, {archive.ABOUT: about.model_dump_json(indent=1).encode()} | members)

    def _probes(self) -> np.ndarray:
        """The answers for made-up rows, which tell whether a loaded pipeline is still itself."""
        features = self.about.preparation.features
        picks = pd.util.hash_array(np.arange(len(features) * _PROBES)).reshape(-1, _PROBES) >> 8
        rows = {}
        for feature, pick in zip(features, picks.astype(np.int64), strict=True):
            known: list = (feature.values if feature.edges is None else feature.edges) or [None]
            kind = "category" if feature.edges is None else float
            rows[feature.name] = pd.Series(np.take(known, pick % len(known)), dtype=kind)
        return np.concatenate(self.decide(self.about.preparation.table(pd.DataFrame(rows))))


def saving_obstacle(step: Any) -> str:
    """Why a learner or a mitigation could not be saved, or an empty string.

    It need not be fitted, so a study can ask before it runs. What a step only acquires in `fit`
    is then not seen.

    Parameters
    ----------
    step : object
        Any estimator.

    Examples
    --------
    >>> from sklearn.preprocessing import FunctionTransformer
    >>> saving_obstacle(FunctionTransformer(np.log1p))
    ''
    >>> "cannot be imported by name" in saving_obstacle(FunctionTransformer(lambda X: X))
    True
    """
    try:
        _written(step)
    except FairstudyError as error:
        return str(error)
    return ""


def _written(root: Any) -> dict[str, bytes]:
    """The archive's members. They are read back, so that nothing is saved that would not load."""
    try:
        text, arrays = document.write(root)
        described = document.read(text, arrays)
        building.build(described, values.MAKERS, building.untrusted(described, values.MAKERS))
    except Exception as error:  # a user's own class can fail in any way
        raise FairstudyError(str(error)) from None
    return {archive.DOCUMENT: text, archive.ARRAYS: arrays}


def save_nothing(path: Path) -> None:
    """Write an empty archive, so that no earlier choice can pass for the current one."""
    archive.write(path, {})


def load_pipeline(path: str | Path, *, trust: str | Iterable[str] = ()) -> SavedPipeline:
    """Open a saved pipeline, without running code from the file.

    Parameters
    ----------
    path : str or Path
        A `pipeline.zip` that a study saved.
    trust : str or list of str, optional
        The import paths of further classes and functions that the file may use, such as
        `"xgboost.XGBClassifier"`. The file can run these with any arguments. The built-in learners
        and mitigations, and scikit-learn's common estimators, need no trust.

    Returns
    -------
    SavedPipeline

    Raises
    ------
    FairstudyError
        If the file needs a name that is not trusted: the message lists them all, and nothing has
        been imported. Also if it is damaged, too large, or no longer gives its saved answers.

    Examples
    --------
    >>> pipeline = load_pipeline("pipeline.zip")
    >>> list(pipeline.predict("people.csv"))
    ['decision', 'favourable', 'score', 'unfamiliar']
    """
    trusted = [trust] if isinstance(trust, str) else list(trust)
    about, described = _read(path)
    makers = pickles.MAKERS if about.format == 1 else values.MAKERS
    if names := building.untrusted(described, makers, trusted):
        raise FairstudyError(
            f"{path} uses code that fairstudy does not know: {listing(names)}. The file can run "
            "whatever you trust, so go on only if you expect these in the model. Give "
            f"--trust {' '.join(names)} or, in Python, trust={names}."
        )
    try:
        model, rule = building.build(described, makers, trusted)
        if about.format == 1:
            model, rule = migrated(model), rule or Threshold()
        pipeline = SavedPipeline(about, model, rule)
        if not np.allclose(pipeline._probes(), about.probes, rtol=0, atol=1e-4):
            raise ValueError("its answers have changed")
    except Exception as error:  # a file's objects can fail in any way
        pins = " ".join(f"{name}=={number}" for name, number in about.versions.items())
        raise FairstudyError(
            f"{path} does not work here as it did when saved ({error}). It was made with {pins}."
        ) from None
    return pipeline


def _read(path: str | Path) -> tuple[About, Description]:
    members = archive.read(path)
    try:
        formats.check_version(_Stamp.model_validate_json(members[archive.ABOUT]).format, path)
        about = About.model_validate_json(members[archive.ABOUT])
        if about.format == 1:
            return about, pickles.read(members[archive.PICKLE])
        return about, document.read(members[archive.DOCUMENT], members[archive.ARRAYS])
    except FairstudyError:
        raise
    except Exception as error:  # so can bytes that are not what they claim to be
        raise FairstudyError(f"{path} is not a saved pipeline, or is damaged.") from error


class _Stamp(BaseModel):
    format: PositiveInt
