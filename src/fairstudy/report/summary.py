"""What opens the report, and what the command prints when a study ends."""

import textwrap
from collections.abc import Sequence

from fairstudy.output.html import fill
from fairstudy.report.choice import choice
from fairstudy.report.frames import Frames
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


def _blocks(frames: Frames) -> list[tuple[str, list[str]]]:
    """The findings under their headings."""
    blocks = []
    for subject in frames.subjects():
        narrator = Narrator(frames, subject)
        lines = [f"{label}: {sentence}" for label, sentence in narrator.headlines().items()]
        lines += [f"Other groups: {sentence}" for sentence in narrator.other_groups()]
        blocks.append((narrator.heading, lines))
    if frames.study.choose:
        for name, title in frames.study.titles.items():
            blocks.append((f"{title}: the choice", choice(frames, name)))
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
