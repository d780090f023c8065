"""A step of a pipeline, as a study names it. Planning a study must not wait for scikit-learn."""

from typing import Any, NamedTuple

from fairstudy.config.levels import AT_HALF, Definition, OperatingPoint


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

    def settings(self, point: OperatingPoint) -> dict[str, Any]:
        """What its class is offered. A parameter of the same name in the config is its own."""
        stated = {} if point == AT_HALF else point._asdict()
        own = self.definition["parameters"]
        return {"strength": self.strength} | {
            key: it for key, it in stated.items() if key not in own
        }


def steps_of(mitigation: Definition, strength: float) -> list[Step]:
    """A mitigation or a chain, whose last method gets `strength` and the others their greatest."""
    before = [Step(it, max(it["strengths"])) for it in mitigation.get("before", [])]
    return [*before, Step(mitigation, strength)]


def without_last(mitigation: Definition) -> Definition | None:
    """The chain of the methods before the last, at the strengths that they have in the whole."""
    if not mitigation.get("before"):
        return None
    *before, last = mitigation["before"]
    return last | {"before": before, "strengths": [max(last["strengths"])]}
