"""What opens the report, and what the command prints when a study ends."""

import textwrap

from fairstudy.report.frames import Frames
from fairstudy.report.mitigation import choice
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
    return (
        f"{cells['agrees'].sum()} of {compared} published values agree with ours "
        f"({cells['agrees_strictly'].sum()} without the allowance of 0.001)."
    ) + f" Another {missed} need settings that this run left out." * bool(missed)


def as_text(frames: Frames) -> str:
    blocks = [[f"WARNING: {warning}"] for warning in warnings(frames)]
    for subject in frames.subjects():
        narrator = Narrator(frames, subject)
        lines = [f"- {label}: {sentence}" for label, sentence in narrator.headlines().items()]
        lines += [f"- Other groups: {sentence}" for sentence in narrator.other_groups()]
        blocks.append([narrator.heading, *lines])
    for name, title in frames.study.titles.items() if frames.study.choose else []:
        blocks.append([f"{title}: the choice", *(f"- {it}" for it in choice(frames, name))])
    blocks.append([replication(frames)])
    wrapped = (
        "\n".join(
            textwrap.fill(line, 96, subsequent_indent="  ", break_on_hyphens=False)
            for line in block
        )
        for block in blocks
    )
    return "\n\n".join(wrapped).rstrip() + "\n"
