"""An audit's result: aggregates only."""

import html
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fairstudy.auditing.folder import replace_audit
from fairstudy.auditing.layout import RULE_KEYS, pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.record import Record
from fairstudy.auditing.sentences import cautions
from fairstudy.auditing.sentences.findings import findings
from fairstudy.config.metrics import using
from fairstudy.core import formats
from fairstudy.metrics.bounds import gravest
from fairstudy.output.tables import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USUAL = ("groups", "gaps", "rows", "inequality", "calibration", "proxies", "individual")
# The tables that only an option brings.
_ASKED_BY = {"comparison": "models", "trend": "over", "distribution": "amount"}
_ASKED_BY |= {"controls": "control", "ll144": "standard"}
TABLES = (*_USUAL, *_ASKED_BY)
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
    comparison, trend, distribution, controls, ll144 : DataFrame
        Each model against the first; whether the gaps moved; an amount's percentiles; what
        explains each gap; and New York's tables.
    record : Record
        The audit's date, the version of fairstudy, and the file's name and checksum.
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
    record: Record
    needs: dict[str, str]
    notes: list[str]  # how the table was read
    selective_labels: bool
    uniform: list[
        dict[str, Any]
    ]  # the thresholds, models or stages at which everyone gets the same decision
    groups: pd.DataFrame
    gaps: pd.DataFrame
    rows: pd.DataFrame
    proxies: pd.DataFrame
    individual: pd.DataFrame
    inequality: pd.DataFrame = field(default_factory=pd.DataFrame)
    calibration: pd.DataFrame = field(default_factory=pd.DataFrame)
    comparison: pd.DataFrame = field(default_factory=pd.DataFrame)
    trend: pd.DataFrame = field(default_factory=pd.DataFrame)
    distribution: pd.DataFrame = field(default_factory=pd.DataFrame)
    controls: pd.DataFrame = field(default_factory=pd.DataFrame)
    ll144: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        return "\n".join(f"- {sentence}" for sentence in self.findings)

    def _repr_html_(self) -> str:
        columns = [*RULE_KEYS, "attribute", "group", "n", "withheld", "selected", "selection_rate"]
        columns += ["impact_ratio", "tpr", "fpr", "ppv", "mean", "median"]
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
        asked = [name for name, option in _ASKED_BY.items() if getattr(self.options, option)]
        return {name: getattr(self, name) for name in (*_USUAL, *asked)}

    @property
    def figures(self) -> dict[str, "Figure"]:
        """The report's charts as matplotlib figures, under the names of their files."""
        from fairstudy.auditing.charts.selection import named_figures  # plotting is slow to import
        from fairstudy.output import drawing

        with drawing.for_python():
            drawn = named_figures(self.tables, self.options)
            return {name: drawing.handed_over(figure) for name, figure in drawn}

    @property
    def findings(self) -> list[str]:
        with using(self.options.metrics):
            found = list(findings(self.tables, self.options))
        return [
            *cautions.uniform_decisions(self.uniform),
            *found,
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
            "options": self.options.given(),
            "record": self.record._asdict(),
        }
        for name, frame in self.tables.items():
            table = frame.replace([np.inf, -np.inf], np.nan).astype(object)
            result[name] = table.where(table.notna(), None).to_dict("records")
        return json.dumps(result, indent=1, allow_nan=False)

    def save(self, folder: str | Path) -> Path:
        """Write the report, its figures, and the tables as CSV and JSON. Returns the report."""
        from fairstudy.auditing.page import public_summary, render  # plotting is slow to import

        with tempfile.TemporaryDirectory() as temporary:
            made = Path(temporary)
            for name, table in self.tables.items():
                if len(table.columns):
                    write_csv(made / f"{name}.csv", table)
            (made / "audit.json").write_text(self.to_json(), encoding="utf-8")
            with using(self.options.metrics):
                page = render(
                    made / "figures",
                    self.options,
                    self.tables,
                    record=self.record,
                    findings=self.findings,
                    unmet=self.needs,
                    outcome=self.outcome,
                )
            if self.options.standard:
                summary = public_summary(self.ll144, self.options, self.record)
                (made / "ll144.html").write_text(summary, encoding="utf-8")
            (made / "report.html").write_text(page, encoding="utf-8")
            replace_audit(made, Path(folder))
        return Path(folder) / "report.html"
