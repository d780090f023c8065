"""Refit the chosen pipeline, and audit it beside the baseline on the test part."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing.result import Audit
from fairstudy.auditing.run import audit
from fairstudy.config.choice import Choice
from fairstudy.config.metrics import in_use
from fairstudy.core.errors import FairstudyError
from fairstudy.core.streams import stream
from fairstudy.data.groups import combinations_of
from fairstudy.data.records import HeldBack
from fairstudy.metrics.bounds import BREACH, INCONCLUSIVE, read_bounds
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import names
from fairstudy.pipeline.saved import SavedPipeline
from fairstudy.study.account import account
from fairstudy.study.choose import CHOSEN, WORDING
from fairstudy.study.differences import ROLES, gap_difference, performances
from fairstudy.study.inputs import TrainingPart
from fairstudy.study.performance import Performance
from fairstudy.study.refit import refit
from fairstudy.study.today import gap_sizes, todays_decisions

_STEPS = ["dataset", "role", "name"]
_SELECTIONS = ["dataset", "pipeline", "attribute", "group", "n", "selection_rate"]
_SELECTIONS += ["selection_rate_low", "selection_rate_high"]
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
        frames = {"test": pd.DataFrame(columns=_COLUMNS), "steps": pd.DataFrame(columns=_STEPS)}
        frames["selections"] = pd.DataFrame(columns=_SELECTIONS)
        return frames | {"audits": {}, "pipeline": None}
    if source.dataset.baseline is None:
        marks["baseline"] = candidates["baseline"]
    pipelines = {
        role: refit(source, candidates[mark].to_dict("records")[0]) for role, mark in marks.items()
    }
    models = {role: names.described(candidates[mark].iloc[0]) for role, mark in marks.items()}
    everybody = _decisions(source, test, pipelines)
    decided = everybody[_in_large_combinations(source, everybody.index, min_group)]
    try:
        audited = _audits(source, decided, models, choice, min_group)
    except FairstudyError as error:
        raise FairstudyError(
            f"The test set of {source.name!r} cannot be audited. {error}"
        ) from None
    if few := len(everybody) - len(decided):
        for result in audited.values():
            result.notes.append(
                f"Of the {len(everybody):,} people in the test set, {few:,} are left out of its "
                f"results, because fewer than {min_group} people there share their combination of "
                "groups."
            )
    found = _results(source, decided, audited, choice)
    found = found.assign(dataset=source.name, looks=_signature(everybody)).reindex(columns=_COLUMNS)
    chosen = pipelines["chosen"]
    learner = source.definitions["learner"][chosen.about.configuration["learner"]]
    steps = pd.DataFrame([(source.name, *it) for it in account(chosen, learner)], columns=_STEPS)
    groups = (it.groups.assign(dataset=source.name, pipeline=role) for role, it in audited.items())
    frames = {"test": found, "steps": steps, "selections": pd.concat(groups)[_SELECTIONS]}
    return frames | {"audits": audited, "pipeline": chosen}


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
    """The label, both scores and both decisions, for one row of each person who has them all."""
    order = np.random.default_rng(stream(source.name, "test")).permutation(len(test.rows))
    if "baseline" not in pipelines:
        order = order[~np.isnan(test.baseline[order])]
    order = order[np.sort(np.unique(test.person[order], return_index=True)[1])]
    rows = source.features.iloc[test.rows[order]]
    cell, _ = combinations_of({it: source.features[it].array for it in source.dataset.sensitive})
    found = {"label": test.label[order] == 1, "cell": cell[test.rows[order]]}
    for role, pipeline in pipelines.items():
        found[f"{role}_score"], found[role] = pipeline.decide(
            pipeline.about.preparation.table(rows)
        )
    if "baseline" not in pipelines:
        scores = found["baseline_score"] = test.baseline[order]
        found["baseline"] = todays_decisions(source.dataset, scores, found["chosen"].mean())
    return pd.DataFrame(found, rows.index)


def _audits(
    source: TrainingPart,
    decided: pd.DataFrame,
    models: dict[str, str],
    choice: Choice,
    min_group: int,
) -> dict[str, Audit]:
    """An audit takes its title from the column of decisions, which therefore names the model."""
    _, dataset, features, _, cohort, _ = source
    references = {it.attribute: it.reference for it in cohort.comparisons}
    groups = features.loc[decided.index, list(dataset.sensitive)]
    label = f"{dataset.label} (outcome)"
    other = names.cut(dataset.baseline) if dataset.baseline else models["baseline"]
    decision = {"chosen": f"the chosen model, {models['chosen']}"}
    decision["baseline"] = f"{names.rival(dataset.baseline)}, {other}"
    # An audit gives verdicts, and today's score gets none at a rate that nobody chose.
    roles = ["chosen"] if dataset.baseline_lacks_cut_off else ROLES
    score, scored = f"{dataset.label} (score)", dict[str, Any]()
    if any(METRICS[name].of_scores for name in choice.gaps):
        scored = {"score": score, "higher_is": "favourable"}
    columns = {
        role: {decision[role]: decided[role], score: decided[f"{role}_score"]} for role in roles
    }
    return {
        role: audit(
            groups.assign(**columns[role], **{label: decided["label"]}),
            decision=decision[role],
            label=label,
            favourable=True,
            sensitive={attribute: references[attribute] for attribute in dataset.sensitive},
            intersect=dataset.intersect,
            missing=[],
            min_group=min_group,
            metrics=in_use(),
            fail_on=choice.bounds or None,
            **scored,
        )
        for role in roles
    }


def _results(
    source: TrainingPart, decided: pd.DataFrame, audited: dict[str, Audit], choice: Choice
) -> pd.DataFrame:
    """Performance and selection rates; each gap, worst group first; and the paired differences."""
    frames = [pd.DataFrame(performances(decided, Performance.of(choice, source.dataset)))]
    comparisons, bounds = source.cohort.comparisons, read_bounds(choice.bounds)
    compared = pd.DataFrame([it.names for it in comparisons])
    for role, result in audited.items():
        for metric in choice.gaps:
            # A group of the study that the test part lacks must not count as meeting the bound.
            gaps = result.gaps[result.gaps["metric"] == metric]
            gaps = compared.merge(gaps, "outer", indicator=True).assign(metric=metric)
            gaps = gaps[(gaps["_merge"] != "right_only") | (gaps["verdict"] == BREACH)]
            gaps = gaps.assign(low=gaps["low_adjusted"], high=gaps["high_adjusted"])
            verdict = gaps["verdict"].fillna(INCONCLUSIVE).map(WORDING) if metric in bounds else ""
            ends = gaps[["low", "high"] if metric in bounds else ["value"]].to_numpy()
            reach = gap_sizes(metric, ends).max(axis=1)
            frames.append(gaps.assign(pipeline=role, verdict=verdict).iloc[np.argsort(-reach)])
    if "baseline" in audited:
        (part,) = source.parts
        of_decisions = (it for it in choice.gaps if not METRICS[it].of_scores)
        differences = (gap_difference(decided, part.cells, comparisons, it) for it in of_decisions)
        frames.append(pd.DataFrame(differences))
    return pd.concat(frames, ignore_index=True).assign(people=len(decided))
