"""A step of a pipeline, as a study names it. Planning a study must not wait for scikit-learn."""

from typing import NamedTuple

from fairstudy.config.levels import Definition


class Step(NamedTuple):
    """A mitigation or a decision rule, not yet fitted.

    Parameters
    ----------
    definition : dict
        Its `class` and `parameters`, as in the config.
    strength : float
        From 0, which corrects nothing, to 1.

    Examples
    --------
    >>> Step({"class": "fairstudy.mitigation.Reweighing", "parameters": {}}, 0.5).strength
    0.5
    """

    definition: Definition
    strength: float
