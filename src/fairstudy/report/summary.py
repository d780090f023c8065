"""What opens the report, and what the command prints when a study ends."""

import textwrap
from collections.abc import Sequence

from fairstudy.output.html import fill
from fairstudy.report.frames import Frames
from fairstudy.report.openings import opening
from fairstudy.report.sentences import Narrator


def warnings(frames: Frames) -> list[str]:
    features = frames("features")
    return [
        f"In {frames.study.titles[row.dataset]}, the feature “{row.feature}” gives the label away: "
        f"{row.leak}. If it is known only after the outcome, add it to `drop` and run again; "
        "until then the results describe a model that cannot be used."
        for row in features[features["leak"] != ""].itertuples()
    ]


def replication(frames: Frames) -> str:
    if not frames.study.replication:
        return ""
    cells = frames("replication")
    compared = cells["agrees"].notna().sum()
    missed = len(cells) - compared
    sentence = f"{cells['agrees'].sum()} of {compared} published values agree with ours."
    if missed:
        sentence += f" Another {missed} need settings that this run left out."
    return sentence


def _blocks(frames: Frames) -> list[tuple[str, Sequence[str]]]:
    """The findings under their headings, in the words of the page."""
    blocks: list[tuple[str, Sequence[str]]] = []
    for dataset in frames.study.grid.datasets:
        narrator = Narrator(frames, dataset)
        if frames.study.replication:
            lines = [f"{label}: {sentence}" for label, sentence in narrator.headlines().items()]
            blocks.append((narrator.heading, lines))
        if frames.study.choose or not frames.study.replication:
            blocks += opening(narrator).blocks
        told = {line for _, lines in blocks for line in lines}
        details = {
            "How the model was chosen": narrator.on_choice(),
            "Which choices harm a group": narrator.on_harm() if frames.study.choose else [],
            "What the mitigations did": narrator.on_mitigations() + narrator.on_best_methods(),
        }
        blocks += [(name, lines) for name, lines in details.items() if not told.issuperset(lines)]
    return blocks


def summary_text(frames: Frames, notes: Sequence[str] = ()) -> str:
    """The contents of summary.txt."""
    blocks = [[f"WARNING: {warning}"] for warning in warnings(frames)]
    for heading, lines in _blocks(frames):
        blocks.append([heading, *(f"- {line}" for line in lines)])
    blocks.append([replication(frames)])
    wrapped = ["\n".join(map(_wrapped, block)) for block in blocks]
    return "\n\n".join([*notes, *wrapped]).rstrip() + "\n"


def summary_html(frames: Frames, notes: Sequence[str] = ()) -> str:
    """The same findings for a notebook: a fragment with no style or script of its own."""
    return fill(
        "summary.html",
        notes=notes,
        warnings=warnings(frames),
        blocks=_blocks(frames),
        replication=replication(frames),
    )


def _wrapped(line: str) -> str:
    return textwrap.fill(line, 96, subsequent_indent="  ", break_on_hyphens=False)
