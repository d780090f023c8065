"""Where each group and each configuration stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.report.exhibit import Exhibit, Item
from fairstudy.report.words import SUBJECT

if TYPE_CHECKING:
    import pandas as pd

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="table",
    topic="gaps",
    title="Each group's gap",
    caption="""Every compared group: the gap in its labels, the range of the gap in decisions across
    configurations, and how many configurations surely show a gap or surely break the 80% rule.""",
    number=("B", 3),
    section=("gaps", 1),
    frames=("standings", "data-metrics"),
)
def gaps(frames: Frames, item: Item) -> pd.DataFrame:
    import pandas as pd

    standings = frames("standings")
    grouped = standings.assign(breach=standings["four_fifths"] == "breach").groupby(
        SUBJECT, sort=False
    )
    columns = {
        "lowest SPD": ("spd", "min"),
        "median SPD": ("spd", "median"),
        "highest SPD": ("spd", "max"),
        "median DI": ("di", "median"),
        "configurations": ("spd", "size"),
        "with a real gap": ("gap_is_real", "sum"),
        "outside the 80% band": ("breach", "sum"),
    }
    data = frames("data-metrics").groupby(SUBJECT, sort=False)["spd"].first()
    return pd.concat(
        [data.rename("SPD of the labels"), grouped.agg(**columns)], axis=1
    ).reset_index()


@Exhibit(
    kind="table",
    topic="configurations",
    title="All configurations",
    caption="""Click a heading to sort, and use the menus to filter. Values come from counts pooled
    over folds, on the rows that all encodings share, so ratios and NPI differ a little from the
    means of the other tables. SPD's interval is 95% for that row alone; the verdicts allow for all
    comparisons.""",
    number=("B", 4),
    section=("configurations", 1),
    frames=("standings",),
    explore=True,
)
def configurations(frames: Frames, item: Item) -> pd.DataFrame:
    keys = [*SUBJECT[:3], "encoding", "sampler", "learner", "sensitive_attribute"]
    values = ["spd", "spd_low", "spd_high", "bcr", *frames.study.reported, "f1", "accuracy"]
    marks = ["gap_is_real", "four_fifths", "pareto"]
    return frames("standings")[list(dict.fromkeys(keys + values + marks))]
