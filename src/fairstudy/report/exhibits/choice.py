"""The candidates for the choice, and the chosen one on the test part."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairstudy.config.study import Study
from fairstudy.metrics.bounds import read_bounds
from fairstudy.metrics.catalogue import METRICS
from fairstudy.report.exhibit import Exhibit, Item

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


def _chooses(study: Study, dataset: str) -> bool:
    return study.choose is not None


def _without_blanks(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    table = table.fillna(dict.fromkeys(["attribute", "group", "verdict"], ""))
    return table.drop(columns=["reference", "looks"], errors="ignore")


@Exhibit(
    kind="table",
    topic="test",
    title="The choice and the baseline on the test part",
    caption="""The chosen pipeline and the baseline on the test part, with 95% intervals. Their
    difference is paired. A bound holds if its interval lies inside it. The full audits allow for
    all of their metrics at once, so they may call the same gap inconclusive.""",
    number=("C", 3),
    section=("choice", 1),
    frames=("test",),
    when=_chooses,
    on_page=_without_blanks,
)
def test(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("test").drop(columns="classifier", errors="ignore")


@Exhibit(
    kind="figure",
    topic="candidates",
    title="The candidates",
    caption="""Each configuration on the validation folds, placed by the group and bound on which it
    does worst. A point inside the band is not enough: its whole interval must be.""",
    number=("C", 4),
    section=("choice", 2),
    frames=("candidates",),
    per="dataset",
    when=_chooses,
)
def candidates_figure(frames: Frames, item: Item) -> Figure:
    import seaborn as sns
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    from fairstudy.output import style
    from fairstudy.study import choose

    looks = {  # colour, marker
        choose.FORBIDDEN: (style.GREY, "x"),
        choose.ONE_DECISION: (style.INK, "+"),
        choose.BREAKS: (style.HARM, "v"),
        choose.UNSURE: ("#E69F00", "s"),
        choose.WORSE: ("#0072B2", "o"),
        choose.CHOSEN: (style.INK, "*"),
    }
    assert frames.study.choose
    bounds, table = (
        read_bounds(frames.study.choose.bounds),
        frames("candidates", dataset=item.dataset),
    )
    bounds = {metric: ends for metric, ends in bounds.items() if metric in set(table["metric"])}
    title = frames.study.titles[item.dataset or ""]
    figure, axes = style.panels(1, len(bounds), 3.8, title, sharey=True)
    handles: list = [Patch(color=style.BAND, label="within the bound")]
    for panel, (metric, ends) in zip(axes[0], bounds.items(), strict=True):
        panel.axvspan(*ends, color=style.BAND, lw=0, zorder=0)
        for outcome, (colour, marker) in looks.items():
            rows = table[(table["metric"] == metric) & (table["outcome"] == outcome)]
            if len(rows):
                size = 120 if outcome == choose.CHOSEN else 12
                look = {"marker": marker, "color": colour, "s": size, "lw": 0.7, "zorder": 2}
                sns.scatterplot(rows, x="value", y="performance", ax=panel, edgecolor=None, **look)
                handles.append(style.key(outcome, marker, colour))
        panel.set_xlabel(f"{METRICS[metric].label} of the group that does worst")
        low, high = panel.get_xlim()
        rows = table[
            (table["metric"] == metric)
            & table["outcome"].isin([choose.CHOSEN, choose.WORSE, choose.UNSURE])
        ]
        panel.hlines(rows["performance"], rows["low"], rows["high"], style.GREY, lw=0.5, zorder=1)
        panel.set_xlim(low, high)
    axes[0, 0].set_ylabel(METRICS[frames.study.performance].label)
    style.legend(figure, [*handles, Line2D([], [], color=style.GREY, lw=0.5, label="95% interval")])
    return figure


def _outcome_first(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    first = ["dataset", "learner", "mitigation", "strength", "attribute_at_decision"]
    table = table[list(dict.fromkeys([*first, "performance", "outcome", "why", *table]))]
    worst_gap = ["reference", "attribute", "group", "metric", "value", "low", "high"]
    return table.drop(columns=[*worst_gap, "beats_constant"], errors="ignore")


@Exhibit(
    kind="table",
    topic="candidates",
    title="The candidates",
    caption="""Every configuration, from the chosen one down, with the reason why it lost. The bound
    and group are those on which it does worst, and the baseline is the best allowed one without
    mitigation.""",
    number=("C", 4),
    section=("choice", 3),
    frames=("candidates",),
    when=_chooses,
    on_page=_outcome_first,
    explore=True,
)
def candidates_table(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("candidates").drop(columns="classifier", errors="ignore")
