"""An audit's result: aggregates only."""

import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy.auditing import cautions
from fairstudy.auditing.findings import findings
from fairstudy.auditing.folder import replace_audit
from fairstudy.auditing.options import Options
from fairstudy.auditing.verdicts import BREACH, INCONCLUSIVE, PASS
from fairstudy.core import formats
from fairstudy.output.tables import write_csv

TABLES = ("groups", "gaps", "rows", "inequality", "calibration", "proxies", "individual")


@dataclass(frozen=True, repr=False)
class Audit:
    """The data frames in `TABLES` are empty where the inputs do not allow them: see `needs`."""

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
        verdicts = set()
        for metric in self.options.stated_bounds():
            found = self.gaps.loc[self.gaps["metric"] == metric, "verdict"]
            verdicts |= set(found) or {INCONCLUSIVE}
        return next((it for it in (BREACH, INCONCLUSIVE, PASS) if it in verdicts), None)

    def to_json(self) -> str:
        """Undefined and unbounded values are null."""
        result: dict[str, object] = {
            "format": formats.VERSION,
            "outcome": self.outcome,
            "findings": self.findings,
            "needs": self.needs,
            "options": self.options.model_dump(exclude_defaults=True),
        }
        for name in TABLES:
            table = getattr(self, name).replace([np.inf, -np.inf], np.nan).astype(object)
            result[name] = table.where(table.notna(), None).to_dict("records")
        return json.dumps(result, indent=1, allow_nan=False)

    def save(self, folder: str | Path) -> Path:
        """Write the report, its figures, and the tables as CSV and JSON. Returns the report."""
        from fairstudy.auditing.page import render  # plotting is slow to import

        with tempfile.TemporaryDirectory() as temporary:
            made = Path(temporary)
            for name in TABLES:
                if len(getattr(self, name).columns):
                    write_csv(made / f"{name}.csv", getattr(self, name))
            (made / "audit.json").write_text(self.to_json(), encoding="utf-8")
            (made / "report.html").write_text(render(self, made / "figures"), encoding="utf-8")
            replace_audit(made, Path(folder))
        return Path(folder) / "report.html"
