"""The replicate stage: compare with the published values, and judge the published findings."""

import io
from typing import Any

import pandas as pd

from fairstudy.study.inputs import Measured
from fairstudy.study.tally import Tally
from fairstudy.thesis.replication import replicate
from fairstudy.thesis.verdicts import read_findings, verdicts


def judge_thesis(
    published: str,
    findings: str,
    grid: dict[str, Any],
    main: dict[str, Measured],
    resplit: dict[str, Measured],
    models: list[pd.DataFrame],
    data: list[pd.DataFrame],
) -> dict[str, pd.DataFrame]:
    """`published` and `findings` are the texts of their files."""
    values = pd.read_csv(io.StringIO(published), dtype={"table": str})
    judged = verdicts(
        read_findings(findings),
        {name: Tally.measured(it) for name, it in main.items()},
        {name: Tally.of(*it.batches) for name, it in resplit.items()},
        {name: it.cohort for name, it in main.items()},
        grid,
    )
    compared = replicate(values, pd.concat(models), pd.concat(data), grid)
    return {"replication": compared, "verdicts": judged}
