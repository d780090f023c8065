"""Methods that leave the learner alone, and turn its scores into decisions group by group."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from fairstudy.core.errors import FairstudyError
from fairstudy.data.split import CALIBRATION_FOLDS, draw_folds, strata
from fairstudy.estimators.columns import in_fitted_order
from fairstudy.estimators.learners import gives_scores
from fairstudy.estimators.unseen import as_if_unseen
from fairstudy.mitigation.base import CRITERIA, Mitigation, scores_of
from fairstudy.mitigation.cutoffs import CutOff, drawn

_RATE_SLACK = 0.02  # by which a rule may miss the rate on its own rows, beyond one row per group


class PostProcessing(Mitigation):
    """Fits a rule on out-of-fold scores, and the learner on all rows.

    The rule closes the share `strength` of the largest gap between two groups in the learner's
    own decisions. It need not fall below `tolerance`. Subclasses define `_fit_rule` and `_chances`.
    They find the learner's own cut-off in `plain_`, and must keep to `rate` if it is set.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, which must give scores. `fit_scores` and `decide` need none.
    strength : float, default 1
        The share of the gap that is closed, from 0 to 1.
    criterion : {"parity", "opportunity", "odds"}, default "parity"
        What is to be equal: selection rates, true positive rates, or both error rates.
    tolerance : float, default 0
        A gap that need not be closed.
    threshold : float, default 0.5
        The learner's own decisions are favourable above this score.
    rate : float, optional
        The share of all rows that is selected. It replaces `threshold`.
    random_state : int, default 0
        Seeds the inner folds and any random decisions.

    Examples
    --------
    >>> class AboveGroupMedian(PostProcessing):
    ...     def _fit_rule(self, scores, label, group):
    ...         self.medians_ = pd.Series(scores).groupby(group).median().to_numpy()
    ...
    ...     def _chances(self, scores, group):
    ...         return scores > self.medians_[group]
    >>> scores = np.array([0.1, 0.2, 0.4, 0.7, 0.3, 0.6, 0.8, 0.9])
    >>> y, sex = [0, 0, 1, 1, 0, 0, 1, 1], list("FFFFMMMM")
    >>> rule = AboveGroupMedian().fit_scores(scores, y, sensitive_features=sex)
    >>> rule.decide(scores, scores[:, None], sensitive_features=sex)
    array([0, 0, 1, 1, 0, 0, 1, 1])
    """

    stage, needs_attribute = "post", True
    settles_decisions = wraps_methods = True
    plain_ = CutOff()  # of a rule that was saved before it could be any other

    def __init__(
        self,
        estimator: Any = None,
        *,
        strength: float = 1.0,
        criterion: str = "parity",
        tolerance: float = 0.0,
        threshold: float = 0.5,
        rate: float | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(estimator, strength=strength)
        self.criterion = criterion
        self.tolerance = tolerance
        self.threshold = threshold
        self.rate = rate
        self.random_state = random_state

    def obstacle(self) -> str:
        if self.estimator is not None and not gives_scores(self.estimator):
            return "it needs scores, and the learner gives only decisions"
        if not 0 <= self.tolerance <= 1:
            return "its tolerance must be from 0 to 1"
        return super().obstacle()

    def fit_scores(self, scores: ArrayLike, y: ArrayLike, *, sensitive_features: ArrayLike) -> Self:
        """Fit the rule alone, on the scores of rows that their model did not train on.

        Parameters
        ----------
        scores : array-like
            From 0 to 1; higher is favourable.
        y : array-like
            1 or True where the label is favourable.
        sensitive_features : array-like or DataFrame
            Each row's group.
        """
        self._require_no_obstacle()
        check_consistent_length(scores, y)
        self._settle(_checked(scores), *self._learn_groups(y, sensitive_features))
        return self

    def decide(self, scores: ArrayLike, X: Any, *, sensitive_features: ArrayLike) -> np.ndarray:
        """Apply the rule to scores. `X` only seeds the random draws, if the rule needs any.

        Parameters
        ----------
        scores : array-like
            From 0 to 1; higher is favourable.
        X : array-like or DataFrame
            The rows' features. Equal rows get the same draw.
        sensitive_features : array-like or DataFrame
            Each row's group.
        """
        check_is_fitted(self)
        if hasattr(self, "feature_names_in_"):
            X = in_fitted_order(X, self.feature_names_in_, "X")
        elif isinstance(X, pd.DataFrame):  # no order was learnt, and none may change a row's draw
            X = X.iloc[:, X.columns.astype(str).argsort()]
        return self._decide(_checked(scores), X, self._groups(sensitive_features, scores))

    def at(
        self,
        *,
        strength: float | None = None,
        tolerance: float | None = None,
        criterion: str | None = None,
        **parameters: Any,
    ) -> Self:
        """After `fit`: a copy with the same trained learner, and a rule for other settings.

        Parameters
        ----------
        strength, tolerance, criterion : optional
            As in the constructor. Those that are left out stay as they are.
        **parameters
            A subclass's own, such as `objective`.
        """
        check_is_fitted(self, "held_out_")
        common = {"strength": strength, "tolerance": tolerance, "criterion": criterion}
        changed = {name: value for name, value in common.items() if value is not None}
        other = copy(self).set_params(**changed, **parameters)
        other._require_no_obstacle()
        other._settle(*self.held_out_)
        return other

    def _fit(self, X: Any, label: np.ndarray, group: np.ndarray) -> None:
        people = np.arange(len(label))
        inner = np.empty((CALIBRATION_FOLDS, len(label)))
        fold_of = draw_folds(strata(label, group), people, CALIBRATION_FOLDS, self.random_state)
        for fold in range(CALIBRATION_FOLDS):
            held, rest = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
            model = self._fitted(_safe_indexing(X, rest), label[rest], group=group[rest])
            scored = held if self.rate is None else people
            inner[fold, scored] = scores_of(model, _safe_indexing(X, scored), group[scored])
        self.estimator_ = self._fitted(X, label, group=group)
        if self.rate is None:
            scores = inner[fold_of, people]
        else:
            scores = as_if_unseen(scores_of(self.estimator_, X, group), inner, fold_of, group)
        self.held_out_ = scores, label, group
        self._settle(*self.held_out_)

    def _scores(self, X: Any, group: np.ndarray) -> np.ndarray:
        return self._decide(super()._scores(X, group), X, group)

    def _settle(self, scores: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        self.plain_ = CutOff.at(scores, self.threshold, self.rate)
        gap = self._gap(self.plain_.chances(scores), label, group)
        self.allowed_gap_ = max((1 - self.strength) * gap, self.tolerance)
        self.is_needed_ = self.allowed_gap_ < gap
        if self.is_needed_:
            self._fit_rule(scores, label, group)
            self._require_rate(scores, group)

    def _require_rate(self, scores: np.ndarray, group: np.ndarray) -> None:
        """A subclass that ignored the rate would be judged at one that nobody chose."""
        if self.rate is None:
            return
        selected = self._chances(scores, group).mean()
        if abs(selected - self.rate) > _RATE_SLACK + len(self.groups_) / len(scores):
            raise FairstudyError(
                f"{type(self).__name__} selects {selected:.1%} of the rows, and must keep to the "
                f"rate of {self.rate:.1%}."
            )

    def _decide(self, scores: np.ndarray, X: Any, group: np.ndarray) -> np.ndarray:
        chance = self._chances(scores, group) if self.is_needed_ else self.plain_.chances(scores)
        return drawn(chance, X, self.random_state)

    def _gap(self, decision: np.ndarray, label: np.ndarray, group: np.ndarray) -> float:
        """The largest difference between two groups. One with no such rate is left out."""
        gaps = []
        for labels in CRITERIA[self.criterion]:
            among = np.isin(label, labels)
            selected, sizes = np.bincount(group, decision * among), np.bincount(group, among)
            gaps.append(np.ptp(selected[sizes > 0] / sizes[sizes > 0]))
        return max(gaps)

    def _fit_rule(self, scores: np.ndarray, label: np.ndarray, group: np.ndarray) -> None:
        raise NotImplementedError

    def _chances(self, scores: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Each row's chance of a favourable decision."""
        raise NotImplementedError


def _checked(scores: ArrayLike) -> np.ndarray:
    values = np.ravel(scores).astype(float)
    if not ((values >= 0) & (values <= 1)).all():
        raise FairstudyError("Scores must be from 0 to 1, with no blank; higher is favourable.")
    return values
