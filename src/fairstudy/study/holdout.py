"""Refit the chosen pipeline, and audit it beside the baseline on the test part."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing.result import Audit
from fairstudy.auditing.run import audit
from fairstudy.config.choice import Choice
from fairstudy.core.errors import FairstudyError
from fairstudy.core.streams import stream
from fairstudy.data.groups import combinations_of
from fairstudy.data.records import HeldBack
from fairstudy.metrics.bounds import BREACH, INCONCLUSIVE, read_bounds
from fairstudy.metrics.catalogue import METRICS
from fairstudy.metrics.rates import RATES
from fairstudy.pipeline.saved import SavedPipeline
from fairstudy.study.choose import CHOSEN, WORDING
from fairstudy.study.inputs import TrainingPart
from fairstudy.study.refit import refit

_RESAMPLES = 4_000
_COLUMNS = ["dataset", "pipeline", "metric", "attribute", "group", "reference"]
_COLUMNS += ["value", "low", "high", "verdict", "people", "looks"]


def conclude(
    source: TrainingPart,
    candidates: pd.DataFrame,
    held_back: Iterable[HeldBack],
    choice: Choice,
    min_group: int,
) -> dict[str, Any]:
    """The test part's results and audits, and the pipeline.

    If nothing was chosen there are none, and the test part stays unseen.
    """
    (test,), marks = held_back, {"chosen": candidates["outcome"] == CHOSEN}
    if not marks["chosen"].any():
        return {"test": pd.DataFrame(columns=_COLUMNS), "audits": {}, "pipeline": None}
    if source.dataset.baseline is None:
        marks["baseline"] = candidates["baseline"]
    pipelines = {
        role: refit(source, candidates[mark].to_dict("records")[0]) for role, mark in marks.items()
    }
    everybody = _decisions(source, test, pipelines)
    decided = everybody[_in_large_combinations(source, everybody.index, min_group)]
    try:
        audited = _audits(source, decided, choice, min_group)
    except FairstudyError as error:
        raise FairstudyError(
            f"The test part of {source.name!r} cannot be audited. {error}"
        ) from None
    if few := len(everybody) - len(decided):
        for result in audited.values():
            result.notes.append(
                f"People whose groups fewer than {min_group} share in the test part are left out "
                f"of all its figures: {few:,} of {len(everybody):,}."
            )
    compared = pd.DataFrame([it.names for it in source.cohort.comparisons])
    found = _results(decided, audited, choice, compared)
    found = found.assign(dataset=source.name, looks=_signature(everybody))[_COLUMNS]
    return {"test": found, "audits": audited, "pipeline": pipelines["chosen"]}


def _in_large_combinations(source: TrainingPart, rows: pd.Index, min_group: int) -> np.ndarray:
    """Two audits and the totals together could undo what each audit withholds on its own."""
    groups = {name: source.features.loc[rows, name].array for name in source.dataset.sensitive}
    combination, _ = combinations_of(groups)
    return np.bincount(combination)[combination] >= min_group


def _signature(decided: pd.DataFrame) -> str:
    """Tells these test rows, and the choice's decisions on them, from any others."""
    in_order = decided.sort_index()
    return "/".join(
        hashlib.sha256(pd.util.hash_pandas_object(in_order[name]).to_numpy()).hexdigest()[:16]
        for name in ("label", "chosen")
    )


def _decisions(
    source: TrainingPart, test: HeldBack, pipelines: dict[str, SavedPipeline]
) -> pd.DataFrame:
    """The label and both decisions, for one row of each person who has all three.

    Without a baseline pipeline, the existing scores select as many people as the chosen one does.
    """
    order = np.random.default_rng(stream(source.name, "test")).permutation(len(test.rows))
    if "baseline" not in pipelines:
        order = order[~np.isnan(test.baseline[order])]
    order = order[np.sort(np.unique(test.person[order], return_index=True)[1])]
    rows = source.features.iloc[test.rows[order]]
    found = {
        role: pipeline.decide(pipeline.about.preparation.table(rows))[1]
        for role, pipeline in pipelines.items()
    }
    if "baseline" not in pipelines:  # the shuffle settles ties
        rank = np.argsort(-test.baseline[order], kind="stable").argsort()
        found["baseline"] = rank < found["chosen"].sum()
    return pd.DataFrame(found | {"label": test.label[order] == 1}, rows.index)


def _audits(
    source: TrainingPart, decided: pd.DataFrame, choice: Choice, min_group: int
) -> dict[str, Audit]:
    _, dataset, features, _, cohort, _ = source
    references = {it.attribute: it.reference for it in cohort.comparisons}
    groups = features.loc[decided.index, list(dataset.sensitive)]
    decision, label = f"{dataset.label} (decision)", f"{dataset.label} (outcome)"
    return {
        role: audit(
            groups.assign(**{decision: decided[role], label: decided["label"]}),
            decision=decision,
            label=label,
            favourable=True,
            sensitive={attribute: references[attribute] for attribute in dataset.sensitive},
            intersect=dataset.intersect,
            missing=[],
            min_group=min_group,
            fail_on=choice.bounds,
        )
        for role in ("chosen", "baseline")
    }


def _results(
    decided: pd.DataFrame, audited: dict[str, Audit], choice: Choice, compared: pd.DataFrame
) -> pd.DataFrame:
    """Performance and selection rates, with paired differences; then each bound, worst first."""
    frames = [pd.DataFrame(_performance(decided, choice.maximise))]
    for role, result in audited.items():
        for metric in read_bounds(choice.bounds):
            # A group of the study that the test part lacks must not count as meeting the bound.
            gaps = result.gaps[result.gaps["metric"] == metric]
            gaps = compared.merge(gaps, "outer", indicator=True).assign(metric=metric)
            gaps = gaps[(gaps["_merge"] != "right_only") | (gaps["verdict"] == BREACH)]
            gaps = gaps.assign(low=gaps["low_adjusted"], high=gaps["high_adjusted"])
            verdict = gaps["verdict"].fillna(INCONCLUSIVE).map(WORDING)
            reach = abs(METRICS[metric].deviation(gaps[["low", "high"]].to_numpy())).max(axis=1)
            frames.append(gaps.assign(pipeline=role, verdict=verdict).iloc[np.argsort(-reach)])
    return pd.concat(frames, ignore_index=True).assign(people=len(decided))


def _performance(decided: pd.DataFrame, metric: str) -> Iterator[dict[str, Any]]:
    columns = decided[["label", "chosen", "baseline"]].to_numpy(int).T
    joint = np.bincount(np.ravel_multi_index(tuple(columns), (2, 2, 2)), minlength=8)
    drawn = np.random.default_rng(0).multinomial(len(decided), joint / len(decided), _RESAMPLES)
    counts = np.vstack([joint, drawn]).reshape(-1, 2, 2, 2)
    for name in metric, "selection_rate":
        chosen, baseline = (RATES[name](counts.sum(axis=other)) for other in (3, 2))
        sides = {"chosen": chosen, "baseline": baseline, "difference": chosen - baseline}
        for role, values in sides.items():
            low, high = np.quantile(values[1:], [0.025, 0.975])
            yield {"pipeline": role, "metric": name, "value": values[0], "low": low, "high": high}
