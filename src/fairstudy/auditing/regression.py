"""A linear regression of an outcome on groups and controls, and each control's part in a gap.

The controls are taken out of the outcome and the groups first (Frisch, Waugh and Lovell), which
gives the full regression's coefficients and errors without a dense matrix of all its terms.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import pinvh

from fairstudy.auditing.controls import indicators
from fairstudy.metrics.intervals import Band
from fairstudy.metrics.means import Means, skewed
from fairstudy.metrics.rates import divide

_IMAGINED = 2  # ordinary people added to a group's variance, so that a few alike are not certain
_SEPARATE = 1e-6  # an overlap under this is none
_SINGULAR = 1e-10


class Fit(NamedTuple):
    """Each has an entry for every group after the first, which is the reference."""

    raw: Band
    adjusted: Band
    parts: list[Band]  # by control; with the adjusted gap they add up to the raw one (Gelbach)
    overlap: np.ndarray  # the share of the contrast between the groups that the controls leave


class Regression:
    def __init__(
        self, terms: list[sparse.csr_array], weight: np.ndarray, person: np.ndarray | None
    ) -> None:
        self.terms, self.weight, self.person = terms, weight / weight.mean(), person
        self.design = sparse.hstack(terms, format="csr")
        gram = (self.design.T @ (self.design * self.weight[:, None]).tocsr()).toarray()
        length = np.sqrt(gram.diagonal())
        divisor = np.where(length > 0, length, 1)
        scale = np.outer(divisor, divisor)
        inverse, self.rank = pinvh(gram / scale, rtol=_SINGULAR, return_rank=True)
        self.inverse = inverse / scale
        # Each control's terms add up to 1. Any further dependence is between controls.
        self.repeats_itself = self.rank < np.count_nonzero(length) - len(terms) + 1

    def fit(self, outcome: np.ndarray, group: np.ndarray) -> Fit:
        """Groups are numbered without gaps from 0, the reference. Gaps are reference less group."""
        weight, design, groups = self.weight, self.design, int(group.max()) + 1
        members, total = indicators(group), np.bincount(group, weight)
        sums = (design.T @ (members * weight[:, None]).tocsr()).toarray()
        of_groups = self.inverse @ sums[:, 1:]
        gram = np.diag(total[1:]) - sums[:, 1:].T @ of_groups
        widened = np.linalg.inv(gram + np.diag(_SINGULAR * total[1:])).diagonal()
        overlap = np.clip((1 / total[1:] + 1 / total[0]) / widened, 0, 1)
        used = np.flatnonzero(overlap > _SEPARATE)

        effect, robust, classical = np.full((3, groups - 1), np.nan)
        slopes = self.inverse @ (design.T @ (weight * outcome))
        residual = outcome - design @ slopes
        of_groups, members = of_groups[:, used], members[:, used + 1]
        if len(used):
            left = members.toarray()
            left -= design @ of_groups
            effect[used], robust[used], classical[used], residual = self._solve(residual, left)
            slopes -= of_groups @ effect[used]

        errors = self._means(residual, group)
        size = np.minimum(errors.size[0], errors.size[1:])
        spare = len(outcome) - self.rank - len(used)
        unbias = len(outcome) / spare if spare > 0 else np.nan
        variance = unbias * (robust * divide(size, size - 1) + classical * _IMAGINED / size)
        adjusted = skewed(-effect, variance, errors.third[0] - errors.third[1:], size - 1)

        covariance = unbias * self._covariance(
            residual, members, of_groups, gram[np.ix_(used, used)]
        )
        apart, parts, start = sums[:, :1] / total[0] - sums[:, 1:] / total[1:], [], 0
        for terms in self.terms:
            own, start = slice(start, start + terms.shape[1]), start + terms.shape[1]
            of_slopes = (apart[own] * (covariance[own, own] @ apart[own])).sum(axis=0)
            parts.append(self._gap(terms @ slopes[own], group, of_slopes))
        return Fit(self._gap(outcome, group, np.zeros(1)), adjusted, parts, overlap)

    def _solve(self, outcome: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, ...]:
        """The coefficients, their robust and classical variances, and the residuals."""
        from statsmodels.regression.linear_model import WLS  # slow to import

        errors: dict = {"cov_type": "HC0"}
        if self.person is not None:
            clusters = {"groups": self.person, "use_correction": False}
            errors = {"cov_type": "cluster", "cov_kwds": clusters}
        fitted = WLS(outcome, groups, self.weight, hasconst=False).fit(**errors)
        classical = fitted.scale * fitted.normalized_cov_params.diagonal()
        return fitted.params, fitted.cov_params().diagonal(), classical, fitted.resid

    def _covariance(
        self,
        residual: np.ndarray,
        members: sparse.csr_array,
        of_groups: np.ndarray,
        gram: np.ndarray,
    ) -> np.ndarray:
        """The robust covariance of the controls' slopes in the full regression."""
        pulls = sparse.hstack([self.design, members], format="csr")
        pulls.data *= np.repeat(self.weight * residual, np.diff(pulls.indptr))
        if self.person is not None:
            pulls = indicators(self.person).T.tocsr() @ pulls
        through_groups = of_groups @ np.linalg.inv(gram)
        bread = np.hstack([self.inverse + through_groups @ of_groups.T, -through_groups])
        return bread @ (pulls.T @ pulls).toarray() @ bread.T

    def _means(self, values: np.ndarray, group: np.ndarray) -> Means:
        return Means.of(values, group, int(group.max()) + 1, self.weight, self.person)

    def _gap(self, values: np.ndarray, group: np.ndarray, more_variance: np.ndarray) -> Band:
        means = self._means(values, group)
        reference, own = means.at(0), means.at(slice(1, None))
        size = np.minimum(reference.size, own.size)
        imagined = _IMAGINED * values.var() / size**2
        variance = reference.variance + own.variance + imagined + np.maximum(more_variance, 0)
        return skewed(reference.mean - own.mean, variance, reference.third - own.third, size - 1)
