"""An audit's result: aggregates only."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from fairstudy import formats
from fairstudy.auditing.findings import findings
from fairstudy.auditing.options import Options
from fairstudy.auditing.verdicts import BREACH, INCONCLUSIVE, PASS
from fairstudy.tables.write import write_csv

TABLES = ("groups", "gaps", "rows", "inequality", "calibration", "proxies", "individual")


@dataclass(frozen=True, repr=False)
class Audit:
    """The data frames in `TABLES` are empty where the inputs do not allow them: see `needs`."""

    options: Options
    needs: dict[str, str]
    selective_labels: bool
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
        return findings(self)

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

        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name in TABLES:
            table, path = getattr(self, name), folder / f"{name}.csv"
            if len(table.columns):
                write_csv(path, table)
            elif (folder / "audit.json").exists():
                path.unlink(missing_ok=True)  # an earlier audit's, which would pass for this one's
        (folder / "audit.json").write_text(self.to_json(), encoding="utf-8")
        (folder / "report.html").write_text(render(self, folder / "figures"), encoding="utf-8")
        return folder / "report.html"
