"""What stands in for a step that fails on a quarter of the people.

A quarter may be too small for a learner or a sampler, or lack a group or a label, although the
study's own folds suit them. Such a fit serves only to estimate errors, and must not stop the study.
"""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")
# What unsuitable rows raise. A lack of memory or of disk must not end up in a stored result.
_UNSUITABLE = ValueError, LookupError, ArithmeticError


def attempted(quartered: bool, step: Callable[[], Value], stand_in: Callable[[], Value]) -> Value:
    """The step's result. On the study's own folds, a failure is an error."""
    try:
        return step()
    except _UNSUITABLE:
        if not quartered:
            raise
    return stand_in()
