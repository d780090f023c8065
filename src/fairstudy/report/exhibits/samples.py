"""Box plots over folds: the samples' fairness, and the models' against their samples'."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fairstudy.metrics.catalogue import METRICS, OF_DATA, shown
from fairstudy.report.exhibit import Exhibit, Item, has_thesis_figures

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from fairstudy.report.frames import Frames


@Exhibit(
    kind="figure",
    topic="sample-fairness",
    title="Fairness of the training data after each sampler",
    caption="""The fairness of the labels in each resampled training fold, both encodings together.
    Nearer the dashed line at 1 is fairer. A box spans the middle half of the folds, with a line at
    the median; dots are outliers. Samplers that make every sample exactly fair are not drawn.""",
    number=("5", 1),
    section=("rq2", 1),
    frames=("focus", "metrics"),
    when=has_thesis_figures,
    seconds=0.4,
)
def sample_fairness(frames: Frames, item: Item) -> Figure:
    from matplotlib.figure import Figure

    from fairstudy.output import style
    from fairstudy.report import plots

    subjects, palette = frames.subjects(), style.colours(frames.study.grid.samplers)
    height = 0.5 + len(subjects) * (0.85 + 0.2 * min(len(palette), 5))
    figure = Figure(figsize=(style.WIDTH, height), layout="constrained")
    handles = []
    for row, subject in zip(
        figure.subfigures(len(subjects), squeeze=False).flat, subjects, strict=True
    ):
        samples = frames("metrics", **subject).drop_duplicates(
            ["encoding", "sampler", "seed", "fold"]
        )
        omitted = _balanced(samples, "spd")
        colours = {name: c for name, c in palette.items() if name not in omitted} or palette
        row.suptitle(style.short(frames.heading(subject), 90), size=8.5)
        for axes, metric in zip(row.subplots(1, 3, sharey=True), OF_DATA, strict=True):
            label, values = shown(metric, samples[f"sample_{metric}"])
            axes.set_xlabel(label)
            plots.boxes(axes, values, samples["sampler"], colours)
            handles += style.references(axes, metric)
    style.legend(figure, handles)
    return figure


@Exhibit(
    kind="figure",
    topic="spd-ratio",
    title="SPD ratio",
    caption="""The SPD of a model's decisions over that of the sample it was trained on. Right of
    the solid line the model is less fair than its sample; 0 is ideal, and below 0 the gap has
    changed sides. A box spans the middle half of the folds, with a line at the median; dots are
    outliers. Where a sample is exactly fair the ratio is undefined: such folds are left out, and
    samplers that always give one show the plain SPD in a row of their own. If ratios pass 5, the
    axis is logarithmic beyond 1.""",
    number=("5", 2),
    section=("rq4", 2),
    frames=("focus", "metrics"),
    per="attribute",
    when=has_thesis_figures,
    seconds=0.45,
)
def spd_ratio(frames: Frames, item: Item) -> Figure:
    return _ratio(frames, item, "spd")


@Exhibit(
    kind="figure",
    topic="npi-ratio",
    title="NPI ratio",
    caption="""The NPI of a model's decisions over that of the sample it was trained on. Right of
    the solid line the model is less fair than its sample; 0 is ideal. A box spans the middle half
    of the folds, with a line at the median; dots are outliers. Where a sample is exactly fair the
    ratio is undefined: such folds are left out, and samplers that always give one show the plain
    NPI in a row of their own. If ratios pass 5, the axis is logarithmic beyond 1.""",
    number=("5", 2),
    section=("rq4", 2),
    frames=("focus", "metrics"),
    per="attribute",
    when=has_thesis_figures,
    seconds=0.45,
)
def npi_ratio(frames: Frames, item: Item) -> Figure:
    return _ratio(frames, item, "npi")


def _ratio(frames: Frames, item: Item, metric: str) -> Figure:
    from fairstudy.output import style
    from fairstudy.report import plots

    subject = frames.subject(item.dataset, item.attribute)
    label, ratio = METRICS[metric].label, f"{metric}_ratio"
    columns = ["classifier", "sampler", "encoding", metric, f"sample_{metric}", ratio]
    models = frames("metrics", **subject)[columns]
    palette, balanced = style.colours(frames.study.grid.samplers), _balanced(models, metric)
    bands = [
        ([name for name in palette if name not in balanced], ratio, f"{label} ratio"),
        (balanced, metric, f"Plain {label} (no ratio)"),
    ]
    bands = [band for band in bands if band[0]]
    classifiers, encodings = models["classifier"].unique(), frames.study.grid.encodings
    figure, axes = style.panels(
        len(bands),
        len(classifiers),
        1.1 + 0.45 * len(bands) + 0.36 * len(palette),
        frames.heading(subject),
        width=max(style.WIDTH, 1.8 + 1.2 * len(classifiers)),
        sharex="row",
        sharey="row",
        height_ratios=[len(samplers) for samplers, *_ in bands],
    )
    handles: list = style.encoding_keys(encodings)
    for row, (samplers, value, name) in zip(axes, bands, strict=True):
        colours = {sampler: palette[sampler] for sampler in samplers}
        for panel, classifier in zip(row, classifiers, strict=True):
            rows = models[models["classifier"] == classifier]
            panel.set_xlabel(name)
            plots.boxes(panel, rows[value], rows["sampler"], colours, rows["encoding"], encodings)
            handles.append(style.ideal(panel, 0))
            if value != metric:
                handles.append(panel.axvline(1, color=style.GREY, lw=0.8, label="as in the sample"))
            panel.locator_params(axis="x", nbins=4)
        if value != metric:
            _tame(row[0], models[value].dropna().to_numpy())
    for panel, classifier in zip(axes[0], classifiers, strict=True):
        panel.set_title(classifier)
    style.rows_named_once(axes)
    style.legend(figure, handles)
    return figure


def _balanced(models: pd.DataFrame, metric: str) -> list[str]:
    """The samplers whose every sample is exactly fair."""
    exact = (models[f"sample_{metric}"] == 0).groupby(models["sampler"], sort=False).all()
    return exact.index[exact].tolist()


def _tame(axes: Axes, ratios: np.ndarray) -> None:
    """A sample that is nearly fair by chance gives a huge ratio; a log scale keeps it in view."""
    if len(ratios) and abs(ratios).max() > 5:
        axes.set_xscale("symlog", linthresh=1, linscale=0.8)
        powers = [10**power for power in range(0, int(np.log10(abs(ratios).max())) + 1)]
        far = powers[1:][:: -2 if len(powers) > 2 else 1] or [5]
        below = [-tick for tick in far if -tick > ratios.min()]
        if not below and ratios.min() < -2:
            below = [-2]
        ticks = [0, 1, *far, *below]
        axes.set_xticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
