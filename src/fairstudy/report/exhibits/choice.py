"""The candidates for the choice, and the chosen one on the test part."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairstudy.config.choice import COST, Choice
from fairstudy.config.study import Study
from fairstudy.metrics.bounds import read_bounds
from fairstudy.metrics.catalogue import METRICS
from fairstudy.output import names
from fairstudy.output.terms import heading
from fairstudy.report.exhibit import Exhibit, Item

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


def _chooses(study: Study, dataset: str) -> bool:
    return study.choose is not None


def _judged_by(frames: Frames, item: Item) -> list[str]:
    wanted = frames.study.choose
    assert wanted
    return [*wanted.gaps, wanted.maximise]


def _outcomes_in_words() -> dict[str, str]:
    from fairstudy.study import choose

    return {
        choose.UNSURE: "may break the limit",
        choose.BREAKS: "breaks the limit",
        choose.NO_FAIRER: "does not narrow the gap",
        choose.FORBIDDEN: "needs the sensitive attribute",
    }


def _models_named(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    models = [
        names.roles(study.datasets[dataset].baseline).get(role, role).removeprefix("the ")
        for dataset, role in table[["dataset", "pipeline"]].to_numpy()
    ]
    table = table.assign(pipeline=models).rename(columns={"pipeline": "model"})
    table = table.fillna(dict.fromkeys(["attribute", "group", "verdict"], ""))
    return table.drop(columns=["reference", "looks"], errors="ignore")


def _test_caption(study: Study) -> str:
    caption = """The chosen model beside the one that it is compared with, on the same people, with
    95% intervals. A difference in a gap is between their worst groups' distances from the ideal,
    on the log scale for a ratio."""
    if study.choose and study.choose.bounds:
        caption += " The fairness limit holds if the interval lies inside it."
    return caption


@Exhibit(
    kind="table",
    topic="test",
    title="The chosen model on the test set",
    caption=_test_caption,
    number=("C", 3),
    section=("choice", 1),
    frames=("test",),
    when=_chooses,
    on_page=_models_named,
)
def test(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("test").drop(columns="classifier", errors="ignore")


def _candidates_caption(study: Study) -> str:
    caption = """Each configuration on the validation folds, placed by its performance and by the
    group on which it does worst."""
    if study.choose and study.choose.bounds:
        caption += " A point inside the band is not enough: its whole interval must be."
    return caption


@Exhibit(
    kind="figure",
    topic="candidates",
    title="The candidates",
    caption=_candidates_caption,
    number=("C", 4),
    section=("choice", 2),
    frames=("candidates",),
    per="dataset",
    when=_chooses,
    metrics=_judged_by,
)
def candidates_figure(frames: Frames, item: Item) -> Figure:
    import seaborn as sns
    from matplotlib.lines import Line2D

    from fairstudy.output import style
    from fairstudy.study import choose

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
    words, rival = (
        _outcomes_in_words(),
        names.rival(frames.study.datasets[item.dataset or ""].baseline),
    )
    for panel, metric in zip(axes[0], metrics, strict=True):
        if metric in bounds:
            look: dict = {
                "color": style.BAND,
                "lw": 0,
                "zorder": 0,
                "label": "within the fairness limit",
            }
            handles.append(panel.axvspan(*bounds[metric], **look))
        if wanted.fairest:
            handles += _draw_rival(panel, table.iloc[0], wanted, metric, rival)
        for outcome, (colour, marker) in looks.items():
            rows = table[(table["metric"] == metric) & (table["outcome"] == outcome)]
            if len(rows):
                size = 120 if outcome == choose.CHOSEN else 12
                look = {"marker": marker, "color": colour, "s": size, "lw": 0.7, "zorder": 2}
                look["legend"] = False
                sns.scatterplot(rows, x="value", y="performance", ax=panel, edgecolor=None, **look)
                handles.append(style.key(words.get(outcome, outcome), marker, colour))
        panel.set_xlabel(f"{heading(metric)},\nfor the group that does worst")
        low, high = panel.get_xlim()
        contends = [choose.CHOSEN, choose.WORSE, choose.LESS_FAIR, choose.UNSURE]
        rows = table[(table["metric"] == metric) & table["outcome"].isin(contends)]
        panel.hlines(rows["performance"], rows["low"], rows["high"], style.GREY, lw=0.5, zorder=1)
        panel.set_xlim(low, high)
    axes[0, 0].set_ylabel(heading(wanted.maximise))
    handles.append(Line2D([], [], color=style.GREY, lw=0.5, label="95% interval"))
    style.legend(figure, handles, columns=3)
    return figure


def _draw_rival(panel: Axes, row: pd.Series, wanted: Choice, metric: str, rival: str) -> list:
    """Its performance, the least that a candidate may have, and its gap on either side."""
    from fairstudy.output import style

    look: dict = {"color": style.INK, "lw": 0.7, "ls": "--", "label": rival}
    lines = [panel.axhline(row["todays_performance"], **look)]
    if metric == wanted.fairest:
        sides = np.array([-1, 1]) * row["todays_gap"]
        sides = {"ratio": np.exp(sides), "index": sides[1:]}.get(METRICS[metric].kind, sides)
        lines += [panel.axvline(side, **look) for side in sides[np.isfinite(sides)]]
    loss = wanted.within if wanted.maximise == COST else -wanted.within
    look |= {"ls": ":", "label": "the worst performance allowed"}
    return [*lines, panel.axhline(row["todays_performance"] + loss, **look)]


def _outcome_first(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    assert study.choose
    levels = ["dataset", "learner", "encoding", "sampler", "sensitive_attribute"]
    if study.mitigates:
        levels += ["mitigation", "strength", "attribute_at_decision"]
    score = {f"performance{end}": study.choose.maximise + end for end in ("", "_low", "_high")}
    table = table.assign(outcome=table["outcome"].replace(_outcomes_in_words()))
    return table[["outcome", *levels, *score, "selection_rate", "why"]].rename(columns=score)


@Exhibit(
    kind="table",
    topic="candidates",
    title="The candidates",
    caption="""Every configuration on the validation folds, the best first, with the reason why it
    won or lost. A reason names the group on which it does worst.""",
    number=("C", 4),
    section=("choice", 3),
    frames=("candidates",),
    when=_chooses,
    metrics=_judged_by,
    on_page=_outcome_first,
    explore=True,
)
def candidates_table(frames: Frames, item: Item) -> pd.DataFrame:
    return frames("candidates").drop(columns="classifier", errors="ignore")
