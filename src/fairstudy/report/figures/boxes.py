"""Box plots over folds: the samples' fairness, and the models' against their samples'."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.figure import Figure

from fairstudy.metrics.catalogue import METRICS, OF_DATA, shown
from fairstudy.output import style
from fairstudy.report.contents import Item
from fairstudy.report.frames import Frames


def _boxes(
    axes: Axes,
    rows: pd.DataFrame,
    value: str,
    colours: dict[str, str],
    offset: float = 0,
    height: float = 0.6,
    encoding: str = "integer",
) -> None:
    """A box per sampler, drawn as four collections: `Axes.boxplot` makes six artists a box."""
    by_sampler = {name: values.dropna() for name, values in rows.groupby("sampler")[value]}
    drawn = [(y + offset, name) for y, name in enumerate(colours) if len(by_sampler[name])]
    axes.set_yticks(range(len(colours)), list(colours))
    axes.set_ylim(len(colours) - 0.5, -0.5)
    if not drawn:
        return
    y, edge = np.array([place for place, _ in drawn]), [colours[name] for _, name in drawn]
    stats = pd.DataFrame(boxplot_stats([by_sampler[name].to_numpy() for _, name in drawn]))
    axes.use_sticky_edges = False
    axes.hlines(y, stats["whislo"], stats["whishi"], edge, lw=0.7, zorder=2)
    face = [style.face(colour, encoding) for colour in edge]
    axes.barh(y, stats["iqr"], height, stats["q1"], color=face, ec=edge, lw=0.8, zorder=3)
    axes.vlines(stats["med"], y - height / 2, y + height / 2, "black", lw=1, zorder=4)
    outliers = stats["fliers"].map(len)
    axes.scatter(np.hstack(stats["fliers"]), y.repeat(outliers), 2, np.repeat(edge, outliers), lw=0)


def _balanced(models: pd.DataFrame, metric: str) -> list[str]:
    """The samplers whose every sample is exactly fair."""
    exact = (models[f"sample_{metric}"] == 0).groupby(models["sampler"], sort=False).all()
    return exact.index[exact].tolist()


def sample_fairness(frames: Frames, item: Item) -> Figure:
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
            _boxes(axes, samples.assign(value=values), "value", colours)
            handles += style.references(axes, metric)
            axes.set_xlabel(label)
    style.legend(figure, handles)
    return figure


def ratio(frames: Frames, item: Item) -> Figure:
    metric, subject = (
        item.topic.removesuffix("-ratio"),
        frames.subject(item.dataset, item.attribute),
    )
    models, label = frames("metrics", **subject), METRICS[metric].label
    palette, balanced = style.colours(frames.study.grid.samplers), _balanced(models, metric)
    bands = [
        ([name for name in palette if name not in balanced], f"{metric}_ratio", f"{label} ratio"),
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
            for place, encoding in enumerate(encodings):
                rows = models[
                    (models["classifier"] == classifier) & (models["encoding"] == encoding)
                ]
                step = 0.8 / max(len(encodings), 2)
                offset = step * (place - (len(encodings) - 1) / 2)
                _boxes(panel, rows, value, colours, offset, 0.75 * step, encoding)
            handles.append(style.ideal(panel, 0))
            if value != metric:
                handles.append(panel.axvline(1, color=style.GREY, lw=0.8, label="as in the sample"))
            panel.set_xlabel(name)
            panel.locator_params(axis="x", nbins=4)
        if value != metric:
            _tame(row[0], models[value].dropna().to_numpy())
    for panel, classifier in zip(axes[0], classifiers, strict=True):
        panel.set_title(classifier)
    style.legend(figure, handles)
    return figure


def _tame(axes: Axes, ratios: np.ndarray) -> None:
    """A sample that is nearly fair by chance gives a huge ratio; a log scale keeps it in view."""
    if len(ratios) and abs(ratios).max() > 5:
        axes.set_xscale("symlog", linthresh=1, linscale=0.8)
        powers = [10**power for power in range(0, int(np.log10(abs(ratios).max())) + 1)]
        far = powers[1:][:: -2 if len(powers) > 2 else 1]
        ticks = [0, 1, *far, *(-tick for tick in far if -tick > ratios.min())]
        axes.set_xticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
