"""Which figures and tables a study has, and their numbers. The thesis's keep the thesis's."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fairstudy.config.study import Study
from fairstudy.core.resources import ROOT

_TITLES = {
    "grid": "The grid of configurations",
    "categories": "Categories per feature",
    "labels": "Labels by group in the training part",
    "associations": "Pairwise association, integer encoding",
    "one-hot-nmi": "Pairwise NMI, one-hot encoding",
    "one-hot-cramers-v": "Pairwise Cramér's V, one-hot encoding",
    "data-fairness": "Fairness of the training data",
    "sample-fairness": "Fairness of the training data after each sampler",
    "by-encoding": "Mean fairness by classifier and encoding",
    "by-classifier": "Mean fairness by classifier",
    "by-sampler": "Mean fairness by classifier and sampler",
    "spd-ratio": "SPD ratio",
    "npi-ratio": "NPI ratio",
    "f1-trade-off": "F1 against fairness",
    "bcr-trade-off": "BCR against fairness",
    "effects": "The effect of each choice",
    "variation": "Share of the variation that each factor explains",
    "detectable": "The smallest effect that the data could detect",
    "gaps": "Each group's gap",
    "why": "What the trees use, and what stands in for the attribute",
    "pareto": "The trade-off and its Pareto front",
    "agreement": "Agreement between metrics",
    "configurations": "All configurations",
    "rows": "Rows left after each step",
    "mitigation-effects": "The effect of each mitigation",
    "frontiers": "Each method's frontier",
    "levelling": "Each group's rate under each method",
    "frontier": "Every method at every strength",
    "candidates": "The candidates",
    "test": "The choice and the baseline on the test part",
    "replication": "Our values against the published ones",
    "verdicts": "The thesis's findings, judged",
}
_THESIS_DATASETS = 3
_FIGURES = {  # the drawing function, and the frames that it reads
    "associations": "heatmaps.associations associations",
    "one-hot-nmi": "heatmaps.one_hot associations",
    "one-hot-cramers-v": "heatmaps.one_hot associations",
    "sample-fairness": "boxes.sample_fairness focus metrics",
    "spd-ratio": "boxes.ratio focus metrics",
    "npi-ratio": "boxes.ratio focus metrics",
    "f1-trade-off": "tradeoffs.trade_off focus metrics",
    "bcr-trade-off": "tradeoffs.trade_off focus metrics",
    "effects": "forest.effects focus effects",
    "variation": "heatmaps.variation focus variation",
    "why": "why.why focus proxies gains",
    "pareto": "tradeoffs.pareto focus standings",
    "agreement": "heatmaps.agreement focus agreement",
    "mitigation-effects": "mitigation.effects focus effects",
    "frontiers": "mitigation.frontiers focus frontier",
    "levelling": "mitigation.levelling focus frontier",
    "candidates": "mitigation.candidates candidates",
    "replication": "replication.replication replication",
}
_TABLES = {  # the frames that each reads, if not the one of its own name
    "grid": "",
    "categories": "features",
    "labels": "data-metrics",
    "data-fairness": "data-metrics",
    "by-encoding": "metrics data-metrics",
    "by-classifier": "metrics data-metrics",
    "by-sampler": "metrics data-metrics",
    "detectable": "effects",
    "gaps": "standings data-metrics",
    "configurations": "standings",
    "mitigation-effects": "effects",
}


class Item(NamedTuple):
    kind: str  # figure or table
    number: str
    topic: str
    title: str
    dataset: str | None
    attribute: str | None

    @property
    def name(self) -> str:
        return f"{self.kind.title()} {self.number}"

    @property
    def caption(self) -> str:
        """The name of its file in report/captions."""
        return f"{self.kind}-{self.topic}"

    @property
    def caption_file(self) -> Path | None:
        return ROOT / f"report/captions/{self.caption}.rst"

    @property
    def frames(self) -> tuple[str, ...]:
        if self.kind == "figure":
            return tuple(_FIGURES[self.topic].split()[1:])
        return tuple(_TABLES.get(self.topic, self.topic).split())

    @property
    def seconds(self) -> float:
        return 0.5 if self.kind == "figure" else 0.03

    @property
    def code(self) -> str:
        if self.kind == "figure":
            return f"fairstudy.report.figures.{_FIGURES[self.topic].split()[0]}"
        return "fairstudy.report.tables.build_table"

    @property
    def stem(self) -> str:
        """The file name. Tables of our own chapters, B and C, are named by topic alone."""
        if self.kind == "table" and self.number[0] in "BC":
            return self.topic
        return "-".join(filter(None, [self.kind, self.number, self.topic, self.dataset]))


def contents(study: Study) -> list[Item]:
    items: list[Item] = []
    used: Counter[tuple[str, str]] = Counter()
    encodings = study.binned

    def add(
        kind: str, chapter: str, topics: str, name: str = "", by_attribute: bool = False
    ) -> None:
        attributes = study.datasets[name].attributes if by_attribute else [None]
        for attribute in attributes:
            for topic in topics.split():
                used[kind, chapter] += 1
                about = [study.titles.get(name), attribute if len(attributes) > 1 else None]
                title = ": ".join(filter(None, [_TITLES[topic], ", ".join(filter(None, about))]))
                number = f"{chapter}.{used[kind, chapter]}"
                items.append(Item(kind, number, topic, title, name or None, attribute))

    add("table", "3", "grid")
    add("table", "5", "data-fairness by-encoding by-classifier")
    add("figure", "5", "sample-fairness")
    # Datasets past the thesis's three are numbered afterwards, so that they move no number.
    datasets = study.grid.datasets
    for block in datasets[:_THESIS_DATASETS], datasets[_THESIS_DATASETS:]:
        for name in block:
            add("table", "4", "categories labels", name)
            add("table", "5", "by-sampler", name)
            add("figure", "4", "associations" * ("integer" in encodings), name)
            add("figure", "A", "one-hot-nmi one-hot-cramers-v" * ("one-hot" in encodings), name)
            add("figure", "5", "spd-ratio npi-ratio", name, by_attribute=True)
        for name in block:
            add("figure", "5", "f1-trade-off bcr-trade-off", name, by_attribute=True)

    varies = any(len(levels) > 1 for levels in study.grid.factors.values())
    for topic in "effects" * varies, "variation" * varies, "why", "pareto", "agreement" * varies:
        for name in datasets:
            add("figure", "B", topic, name, by_attribute=True)
    add(
        "table",
        "B",
        "effects detectable " * (varies or study.mitigates) + "gaps configurations rows",
    )
    for topic in "mitigation-effects", "frontiers", "levelling":
        for name in filter(study.mitigations_on, datasets):
            add("figure", "C", topic, name, by_attribute=True)
    add("table", "C", "mitigation-effects frontier" * study.mitigates)
    for name in datasets if study.choose else []:
        add("figure", "C", "candidates", name)
    add("table", "C", "test candidates" * bool(study.choose))
    if study.replication:
        add("figure", "B", "replication")
        add("table", "B", "replication verdicts")
    return items
