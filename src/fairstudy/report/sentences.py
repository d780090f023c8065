"""All that a report says of one dataset."""

from fairstudy.report import choice, mitigation
from fairstudy.report.changes import Changes
from fairstudy.report.frames import Frames
from fairstudy.report.gaps import Gaps
from fairstudy.study.tally import FACTORS


class Narrator:
    def __init__(self, frames: Frames, dataset: str) -> None:
        self.frames, self.dataset, self.heading = frames, dataset, frames.heading_of(dataset)
        self.gaps, self.changes = Gaps(frames, dataset), Changes(frames, dataset)

    def headlines(self) -> dict[str, str]:
        """What opens a replication, under its labels."""
        gaps, changes = self.gaps, self.changes
        found = {
            "One decision for everyone": [gaps.one_decision()],
            "The gap": [gaps.gap(), gaps.size(), gaps.four_fifths(), *gaps.largest_gaps()],
            "Matters most": [changes.matters_most()],
            "Harm": changes.harm(),
            "Best and worst": gaps.best_and_worst(),
            "Other metrics": [changes.disagreement()],
            "Too uncertain": [changes.uncertain()],
        }
        return {label: " ".join(filter(None, it)) for label, it in found.items() if any(it)}

    def on_choice(self) -> list[str]:
        return choice.reasons(self.frames, self.dataset) if self.frames.study.choose else []

    def on_gaps(self) -> list[str]:
        gaps = self.gaps
        found = [gaps.one_decision(), gaps.gap(), gaps.size(), gaps.four_fifths()]
        return [*filter(None, found), *gaps.largest_gaps(), *gaps.against_data()]

    def on_choices(self) -> list[str]:
        found = [sentence for factor in FACTORS for sentence in self.on_factor(factor)]
        return found + self.changes.disagreements()

    def on_factor(self, factor: str) -> list[str]:
        return self.changes.about(factor)

    def on_metrics(self) -> list[str]:
        return self.changes.disagreements() or list(filter(None, [self.changes.disagreement()]))

    def on_data(self) -> list[str]:
        return self.gaps.against_data()

    def on_proxies(self) -> list[str]:
        return self.gaps.proxies()

    def on_trade_off(self) -> list[str]:
        return self.gaps.best_and_worst()

    def on_harm(self) -> list[str]:
        return self.changes.harm()

    def on_mitigations(self) -> list[str]:
        return mitigation.findings(self.frames, self.dataset)

    def on_best_methods(self) -> list[str]:
        return mitigation.best_methods(self.frames, self.dataset)
