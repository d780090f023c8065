"""Audit decisions or scores that already exist."""

from typing import Any

import numpy as np
import pandas as pd

from fairstudy.auditing import features
from fairstudy.auditing.counts import PEOPLE
from fairstudy.auditing.decisions import Decisions
from fairstudy.auditing.options import Options
from fairstudy.auditing.people import UNKNOWN, People
from fairstudy.auditing.result import Audit
from fairstudy.auditing.scores import Scores
from fairstudy.auditing.verdicts import judge
from fairstudy.config.dataset import Reading
from fairstudy.data.read import Source, read_table
from fairstudy.errors import FairstudyError


def audit(data: Source, *, model: Any = None, **given: Any) -> Audit:
    """Measure how decisions or scores differ between groups, with intervals and verdicts.

    `data` is a pandas frame, or the path of a CSV, TSV, Excel or Parquet file. The keywords are
    those of `fairstudy audit`, with underscores; docs/audit.md lists them.

        result = audit(frame, decision="hired", favourable="yes", sensitive={"sex": "Male"})
        result.groups, result.gaps, result.findings, result.save("audit")

    `model` is a fitted classifier that takes a frame, for causal discrimination.
    """
    options = Options.parse({key: value for key, value in given.items() if value is not None})
    wanted = filter(None, [options.decision, options.score, options.label, *options.sensitive])
    table = read_table(data, wanted, Reading(sheet=options.sheet))
    people = People.of(table, options)
    decided, labelled = bool(options.decision or options.threshold), bool(options.label)
    audited = [Decisions(people, threshold, options.min_group) for threshold in people.decisions]
    first = audited[0]
    selective = any(it.unobserved[0].any() for it in audited)
    needs = _needs(options, decided, selective, model)

    groups = [it.groups(labelled) for it in audited]
    gaps = [gap for it in audited if decided for gap in it.gaps(labelled)]
    frames = {}
    if decided and labelled:
        frames["inequality"] = pd.concat([it.inequality() for it in audited], ignore_index=True)
    if people.score is not None and _SCORES not in needs:
        scores = Scores(first, people.score)
        by_score = scores.groups(people.is_probability)  # the same under every threshold
        groups = [pd.concat([it, by_score], axis=1) for it in groups]
        gaps += scores.gaps()
        frames["calibration"] = scores.curves()
    if not gaps:
        raise FairstudyError("Scores alone cannot be audited: give a threshold, or true labels.")
    frames["proxies"] = features.proxies(table, people, options)
    alike = [] if _ALIKE in needs else list(features.individual(table, people, options))
    alike += features.causal(table, people, options, model) if model is not None else []
    frames["individual"] = pd.DataFrame(alike)
    frames["rows"] = _rows(first, options)
    frames |= {
        "groups": pd.concat(groups, ignore_index=True),
        "gaps": judge(gaps, options.bounds()),
    }
    unused = ["threshold"] * (not options.threshold) + ["by"] * (not options.by)
    frames = {name: it.drop(columns=unused, errors="ignore") for name, it in frames.items()}
    return Audit(options, needs, selective, **frames)


_SCORES = "Calibration, balance, ROC and AUC"
_ALIKE = "Consistency, and fairness through awareness and unawareness"


def _needs(options: Options, decided: bool, selective: bool, model: Any) -> dict[str, str]:
    """What each family of metrics that cannot be computed would need."""
    labels = "true labels (--label)" * (not options.label)
    decisions = "decisions (--decision or --threshold)" * (not decided)
    outcomes = "outcomes for both decisions, not for one alone" * selective
    missing = {
        "Demographic parity, impact ratios and NPI": [decisions],
        "Error rates, equalised odds, sufficiency, treatment equality and GE": [
            decisions,
            labels,
            outcomes,
        ],
        "Conditional demographic parity": [
            decisions,
            "legitimate factors (--by)" * (not options.by),
        ],
        _SCORES: ["scores (--score)" * (not options.score), labels, outcomes],
        _ALIKE: [
            decisions,
            "the features that make people alike (--features)" * (not options.features),
            "rows without weights" * bool(options.weight),
        ],
        "Causal discrimination": ["a fitted model, in Python (model=)" * (model is None)],
    }
    return {
        name: " and ".join(filter(None, parts)) for name, parts in missing.items() if any(parts)
    }


def _rows(decisions: Decisions, options: Options) -> pd.DataFrame:
    people = decisions.people
    counts = decisions.by_cell[0, :, PEOPLE]
    rows = {"in the table": len(people.cell)}
    if people.weight is not None:
        rows["with a weight of 0"] = (people.weight == 0).sum()
    for attribute in people.attributes:
        rows[f"with no {attribute.name}"] = counts[attribute.of_cell < 0].sum()
    if options.decision:
        rows["with no decision"] = counts[..., UNKNOWN].sum()
    if people.score is not None:
        rows["with no score"] = np.isnan(people.score).sum()
    if options.label:
        rows["with no outcome"] = counts[:, UNKNOWN].sum()
    return pd.DataFrame({"rows": list(rows), "count": [int(count) for count in rows.values()]})
