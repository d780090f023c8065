"""An audit's result: aggregates only."""

import html
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy.auditing import cautions
from fairstudy.auditing.findings import findings
from fairstudy.auditing.folder import replace_audit
from fairstudy.auditing.layout import pooled
from fairstudy.auditing.options import Options
from fairstudy.core import formats
from fairstudy.metrics.bounds import gravest
from fairstudy.output.tables import write_csv

TABLES = ("groups", "gaps", "rows", "inequality", "calibration", "proxies", "individual")
_NOTEBOOK_ROWS = 60


@dataclass(frozen=True, repr=False)
class Audit:
    """What `fairstudy.audit` found. It holds aggregates only, and shows itself in a notebook.

    A table is empty where the inputs do not allow it. docs/audit.md describes the columns.

    Attributes
    ----------
    findings : list of str
        The results in sentences, the gravest first.
    outcome : str or None
        "pass", "breach" or "inconclusive" on the bounds in `fail_on`; None without any.
    groups : DataFrame
        Each group's size and rates, with intervals.
    gaps : DataFrame
        Each metric between a group and its reference, with an interval and a verdict.
    rows : DataFrame
        How many rows there are, and how many have each kind of blank.
    proxies, individual, inequality, calibration : DataFrame
        The columns that stand in for a group; whether like people are treated alike; generalised
        entropy; and the points of the calibration and ROC curves.
    needs : dict
        For each family of metrics that could not be computed, the inputs that it would need.

    Examples
    --------
    >>> import pandas as pd
    >>> from fairstudy import audit
    >>> people = pd.DataFrame({"sex": ["F", "M"] * 500, "hired": [1, 1, 0, 0] * 250})
    >>> result = audit(people, decision="hired", favourable=1, sensitive="sex", fail_on="di<0.8")
    >>> result.outcome
    'pass'
    >>> result.groups["selection_rate"].tolist()
    [0.5, 0.5]
    """

    options: Options
    needs: dict[str, str]
    notes: list[str]  # how the table was read
    selective_labels: bool
    uniform: list[float | None]  # the thresholds at which everyone gets the same decision
    groups: pd.DataFrame
    gaps: pd.DataFrame
    rows: pd.DataFrame
    proxies: pd.DataFrame
    individual: pd.DataFrame
    inequality: pd.DataFrame = field(default_factory=pd.DataFrame)
    calibration: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        return "\n".join(f"- {sentence}" for sentence in self.findings)

    def _repr_html_(self) -> str:
        columns = ["threshold", "attribute", "group", "n", "withheld", "selection_rate"]
        columns += ["impact_ratio", "tpr", "fpr", "ppv"]
        groups = pooled(self.groups).filter(columns)
        table = groups.to_html(
            index=False, max_rows=_NOTEBOOK_ROWS, na_rep="", float_format="{:.3f}".format
        )
        items = "".join(f"<li>{html.escape(sentence)}</li>" for sentence in self.findings)
        stated = ""
        if self.outcome:
            bounds = html.escape(", ".join(self.options.fail_on))
            stated = f"<p><strong>Stated bounds ({bounds}): {self.outcome}.</strong></p>"
        # These classes keep a notebook from typesetting what stands between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{stated}<ul>{items}</ul>{table}</div>'

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @property
    def findings(self) -> list[str]:
        return [
            *cautions.uniform_decisions(self.uniform),
            *findings(self.gaps, self.options.bounds()),
            *cautions.on_outcomes(self.groups, self.selective_labels),
            *cautions.on_proxies(self.proxies),
            *cautions.on_groups(self.groups, self.options.min_group),
            *cautions.on_blanks(self.rows),
            *self.notes,
        ]

    @property
    def outcome(self) -> str | None:
        """The worst verdict on the bounds in `fail_on`. A metric that is absent cannot pass."""
        verdicts = [
            gravest(self.gaps.loc[self.gaps["metric"] == metric, "verdict"])
            for metric in self.options.stated_bounds()
        ]
        return gravest(verdicts) if verdicts else None

    def to_json(self) -> str:
        """Undefined and unbounded values are null."""
        result: dict[str, object] = {
            "format": formats.VERSION,
            "outcome": self.outcome,
            "findings": self.findings,
            "needs": self.needs,
            "options": self.options.model_dump(exclude_defaults=True),
        }
        for name, frame in self.tables.items():
            table = frame.replace([np.inf, -np.inf], np.nan).astype(object)
            result[name] = table.where(table.notna(), None).to_dict("records")
        return json.dumps(result, indent=1, allow_nan=False)

    def save(self, folder: str | Path) -> Path:
        """Write the report, its figures, and the tables as CSV and JSON. Returns the report."""
        from fairstudy.auditing.page import render  # plotting is slow to import

        with tempfile.TemporaryDirectory() as temporary:
            made = Path(temporary)
            for name, table in self.tables.items():
                if len(table.columns):
                    write_csv(made / f"{name}.csv", table)
            (made / "audit.json").write_text(self.to_json(), encoding="utf-8")
            page = render(
                made / "figures", self.options, self.tables, self.findings, self.needs, self.outcome
            )
            (made / "report.html").write_text(page, encoding="utf-8")
            replace_audit(made, Path(folder))
        return Path(folder) / "report.html"
