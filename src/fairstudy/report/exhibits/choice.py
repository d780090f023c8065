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
    differences are paired. That in a gap is between their worst groups' distances from the ideal,
    on the log scale for a ratio. A bound holds if its interval lies inside it. The full audits
    allow for all of their metrics at once, so they may call the same gap inconclusive.""",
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

    from fairstudy.output import style
    from fairstudy.study import choose
    from fairstudy.study.performance import performance_label

    looks = {  # colour, marker
        choose.FORBIDDEN: (style.GREY, "x"),
        choose.ONE_DECISION: (style.INK, "+"),
        choose.BREAKS: (style.HARM, "v"),
        choose.UNSURE: ("#E69F00", "s"),
        choose.TOO_WEAK: (style.GREY, "d"),
        choose.NO_FAIRER: ("#CC79A7", "^"),
        choose.LESS_FAIR: ("#0072B2", "o"),
        choose.WORSE: ("#0072B2", "o"),
        choose.CHOSEN: (style.INK, "*"),
    }
    wanted, table = frames.study.choose, frames("candidates", dataset=item.dataset)
    assert wanted
    bounds = read_bounds(wanted.bounds)
    metrics = [it for it in wanted.gaps if it in set(table["metric"])]
    title = frames.study.titles[item.dataset or ""]
    figure, axes = style.panels(1, len(metrics), 3.8, title, sharey=True)
    handles: list = []
    for panel, metric in zip(axes[0], metrics, strict=True):
        if metric in bounds:
            look: dict = {"color": style.BAND, "lw": 0, "zorder": 0, "label": "within the bound"}
            handles.append(panel.axvspan(*bounds[metric], **look))
        if wanted.fairest:
            look = {"color": style.INK, "lw": 0.7, "ls": "--", "label": "today's performance"}
            handles.append(panel.axhline(table["todays_performance"].iloc[0], **look))
        for outcome, (colour, marker) in looks.items():
            rows = table[(table["metric"] == metric) & (table["outcome"] == outcome)]
            if len(rows):
                size = 120 if outcome == choose.CHOSEN else 12
                look = {"marker": marker, "color": colour, "s": size, "lw": 0.7, "zorder": 2}
                sns.scatterplot(rows, x="value", y="performance", ax=panel, edgecolor=None, **look)
                handles.append(style.key(outcome, marker, colour))
        panel.set_xlabel(f"{METRICS[metric].label} of the group that does worst")
        low, high = panel.get_xlim()
        contends = [choose.CHOSEN, choose.WORSE, choose.LESS_FAIR, choose.UNSURE]
        rows = table[(table["metric"] == metric) & table["outcome"].isin(contends)]
        panel.hlines(rows["performance"], rows["low"], rows["high"], style.GREY, lw=0.5, zorder=1)
        panel.set_xlim(low, high)
    axes[0, 0].set_ylabel(performance_label(wanted.maximise))
    style.legend(figure, [*handles, Line2D([], [], color=style.GREY, lw=0.5, label="95% interval")])
    return figure


def _outcome_first(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    first = ["dataset", "learner", "mitigation", "strength", "attribute_at_decision"]
    table = table[list(dict.fromkeys([*first, "performance", "outcome", "why", *table]))]
    worst_gap = ["reference", "attribute", "group", "metric", "value", "low", "high"]
    return table.drop(
        columns=[*worst_gap, "beats_constant", "gap", "todays_gap", "todays_performance"],
        errors="ignore",
    )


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
