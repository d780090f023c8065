"""The page that opens a report, for whoever decides. `report/opening.html` lays it out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

MOST_BARS = 14  # as many as fit the sheet beside the text
# In print: the lines that A4 leaves beside a title, a warning, the headings and the footnote; and
# the letters, in a wide font, that fit a line of text, of the headline and of a bar's label.
_LINES, _LETTERS, _HEADLINE_LETTERS, _LABEL_LETTERS = 41, 98, 62, 34


class Bar(NamedTuple):
    """A value of NaN gets its text and no bar."""

    label: str  # neighbours with the same label share it
    value: float
    text: str  # beside the bar
    low: float = math.nan
    high: float = math.nan
    series: str = ""  # at most two in a chart: the first is outlined, and the second filled


@dataclass(frozen=True)
class Chart:
    """Horizontal bars from zero, the most important first."""

    title: str
    bars: Sequence[Bar]
    note: str = ""
    mark: float = math.nan  # where a dashed line stands, which the note should explain

    @property
    def shown(self) -> Sequence[Bar]:
        return self.bars[:MOST_BARS]

    @property
    def series(self) -> list[str]:
        return list(dict.fromkeys(bar.series for bar in self.shown if bar.series))

    def place(self, value: float) -> float | None:
        """How far along the axis a value lies, in percent."""
        if not math.isfinite(value):
            return None
        ends = [it for bar in self.shown for it in (bar.value, bar.low, bar.high)]
        ends = [it for it in (0, self.mark, *ends) if math.isfinite(it)]
        return round(1 + 98 * (value - min(ends)) / (max(ends) - min(ends) or 1), 2)


@dataclass(frozen=True, kw_only=True)
class Opening:
    """Whole sentences in everyday words. A part with none is left out."""

    subject: str = ""  # tells it from the report's other openings
    question: str
    answer: Sequence[str]  # the first sentence is the headline
    is_alarming: bool = False  # the headline is framed and marked, as a breach is
    chart: Chart | None = None
    affected: Sequence[str] = ()
    cost: Sequence[str] = ()
    unknown: Sequence[str] = ()

    @property
    def parts(self) -> dict[str, Sequence[str]]:
        """What follows the answer, under its headings."""
        parts = {
            "Who is affected": self.affected,
            "What it costs": self.cost,
            "What is not known": self.unknown,
        }
        return {heading: sentences for heading, sentences in parts.items() if sentences}

    @property
    def zoom(self) -> float:
        """How far its type shrinks in print, so that much to say still takes one sheet."""
        headline, *answer = self.answer
        texts = [" ".join(answer), *chain(*self.parts.values())]
        labels = [bar.label for bar in self.chart.shown] if self.chart else []

        def lines(zoom: float) -> float:
            count = 1.3 * math.ceil(zoom * len(headline) / _HEADLINE_LETTERS)
            count += sum(math.ceil(zoom * len(it) / _LETTERS) for it in texts)
            count += sum(0.4 + 0.8 * math.ceil(zoom * len(it) / _LABEL_LETTERS) for it in labels)
            return zoom * count

        return next((it / 20 for it in range(20, 0, -1) if lines(it / 20) <= _LINES), 1 / 20)

    @property
    def blocks(self) -> list[tuple[str, Sequence[str]]]:
        """All of its sentences under their headings, for a summary without the chart."""
        heading = f"{self.subject}: {self.question}" if self.subject else self.question
        return [(heading, self.answer), *self.parts.items()]
