"""The estimators inside an estimator, and their seeds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from fairstudy.core.streams import stream


def parts(model: Any) -> Iterator[Any]:
    """The model, and each estimator or splitter that fitting it may use, at any depth."""
    if isinstance(model, FrozenEstimator | type):
        return
    if isinstance(model, dict):
        model = list(model.values())
    if isinstance(model, list | tuple):
        for item in model:
            yield from parts(item)
    elif hasattr(model, "get_params"):
        yield model
        yield from parts(model.get_params(deep=False))
    elif hasattr(model, "get_n_splits"):
        yield model


def parameters(part: Any) -> dict[str, Any]:
    """The settings of an estimator or a splitter, without those of its parts."""
    return part.get_params(deep=False) if hasattr(part, "get_params") else vars(part)


def class_name(part: Any) -> str:
    """Its package and class, such as "sklearn.Pipeline". A subclass goes by its own name."""
    kind = type(part)
    return f"{kind.__module__.partition('.')[0]}.{kind.__name__}"


def seed_parts(model: Any, seed: int) -> None:
    """Give each part that lacks a seed its own, so that two like members of an ensemble differ.

    Parameters
    ----------
    model : estimator
        It is changed in place. A part that has a seed keeps it.
    seed : int
        The parts' seeds follow from this and from their places.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import LinearSVC
    >>> model = make_pipeline(LinearSVC())
    >>> seed_parts(model, 0)
    >>> model[-1].random_state is None
    False
    """
    for place, part in enumerate(parts(model)):
        if parameters(part).get("random_state", 0) is not None:
            continue
        own_seed = stream(seed, place) >> 1  # some libraries take only signed 32-bit seeds
        if hasattr(part, "set_params"):
            part.set_params(random_state=own_seed)
        else:
            part.random_state = own_seed


@contextmanager
def seeded_numpy(seed: int) -> Iterator[None]:
    """For estimators that a learner makes while it fits, which no parameter reaches."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
