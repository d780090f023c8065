"""The first page of a study that chooses no model: is there a gap, and what changes it?"""

import numpy as np

from fairstudy.metrics.catalogue import METRICS
from fairstudy.output.opening import Bar, Chart, Opening
from fairstudy.output.terms import capital, explained, heading, spelt
from fairstudy.report.changes import Changes
from fairstudy.report.gaps import Gaps, median_row
from fairstudy.report.openings import caveats
from fairstudy.report.sentences import Narrator
from fairstudy.report.words import NEEDS_ATTRIBUTE, amount, value
from fairstudy.study.effects import BETTER, NEGLIGIBLE, UNCERTAIN, WORSE

_MOST_EFFECTS = 7  # their names take two lines each
_VERDICTS = {BETTER: "narrower", WORSE: "WIDER", NEGLIGIBLE: "negligible", UNCERTAIN: "uncertain"}


def what_changes_the_gap(narrator: Narrator) -> Opening:
    gaps, changes, study = narrator.gaps, narrator.changes, narrator.frames.study
    given, question = study.datasets[narrator.dataset], "Do the models treat the groups alike"
    if len(changes.on_gap):
        question += ", and which choices change the gap"
    headline = [
        gaps.gap() or "Every model gave everyone the same decision.",
        changes.matters_most(),
    ]
    answer = [gaps.size(), explained(gaps.primary), gaps.four_fifths(), gaps.one_decision()]
    unknown = [changes.uncertain(), *changes.disagreements()[:1], caveats.cut_off(given)]
    return Opening(
        subject=study.titles[narrator.dataset],
        question=f"{question}?",
        answer=[" ".join(filter(None, headline)), *filter(None, answer)],
        chart=_effects_chart(changes, gaps) or groups_chart(gaps),
        affected=[*gaps.people(), *gaps.largest_gaps()[:1], *changes.harm()],
        cost=_cost(narrator),
        unknown=[*filter(None, unknown), caveats.scope(given, [gaps.primary])],
    )


def _effects_chart(changes: Changes, gaps: Gaps) -> Chart | None:
    """The clear effects, then those on the gap in the headline, with a method at one strength."""
    rows = changes.on_gap.dropna(subset=["change", "low"])
    first = gaps.groups[0].iloc[0] if gaps.groups else {"attribute": None, "group": None}
    rows = rows.assign(
        is_unclear=~rows["verdict"].isin([BETTER, WORSE]),
        is_other=(rows["attribute"] != first["attribute"]) | (rows["group"] != first["group"]),
    ).sort_values(["is_unclear", "is_other", "p_value"])
    rows = rows.drop_duplicates(["attribute", "group", "factor", "level"])
    bars = []
    for it in rows.head(_MOST_EFFECTS).sort_values("change").itertuples():
        whose = f", for {changes.frames.group(it)}" if changes.has_groups else ""
        size = amount(it.metric, it.change, sign="+").replace("percentage ", "")
        text = f"{_VERDICTS[it.verdict]}: {size}"
        bars.append(Bar(capital(changes.named(it)) + whose, it.change, text, it.low, it.high))
    note = "A bar to the left narrows the gap. Its line is the range that the data leaves open."
    if len(rows) > len(bars):
        note += f" These are {len(bars)} of {len(rows)} effects, and clear ones come first."
    return Chart("How each choice changes the gap", bars, note) if bars else None


def groups_chart(gaps: Gaps) -> Chart | None:
    name, bars = gaps.primary, []
    for rows in gaps.groups:
        middle = median_row(rows, name)
        found, low, high = (middle[name + end] for end in ("", "_low", "_high"))
        bars.append(Bar(gaps.frames.group(middle), found, value(name, found), low, high))
    note, mark = "Each line is a 95% interval.", np.nan
    if METRICS[name].kind == "ratio":
        note, mark = f"{note} The dashed line marks no gap.", 1
    title = f"{heading(name)} in the typical model without mitigation"
    return Chart(title, bars, note, mark) if bars else None


def _cost(narrator: Narrator) -> list[str]:
    changes, score = narrator.changes, narrator.frames.study.performance
    if not (best := changes.narrowest):
        return _range_of_performance(narrator.gaps)
    price = changes.on_performance(best, score)
    sentences = [changes.sentence(price)]
    if score == "accuracy" and price.verdict in (BETTER, WORSE):
        more = "more" if price.change < 0 else "fewer"
        sentences[0] += f" That is about {abs(1000 * price.change):.0f} {more} errors per 1,000."
    if best.factor == "mitigation":
        if best.attribute_at_decision:
            sentences.append(f"It {NEEDS_ATTRIBUTE}.")
        sentences += levelling_down(narrator, mitigation=best.level, strength=best.strength)
    return sentences


def _range_of_performance(gaps: Gaps) -> list[str]:
    rows = gaps.worst[~gaps.worst["one_decision"]].dropna(subset=["gap", "bcr"])
    if len(rows) < 2:
        return []
    fairest, best = rows.at[rows["gap"].idxmin(), "bcr"], rows["bcr"].max()
    start = f"The model with the smallest gap has a {spelt('bcr')} of {value('bcr', fairest)}"
    if fairest == best:
        return [f"{start}, which is also the best. {explained('bcr')}"]
    return [f"{start}, against {value('bcr', best)} for the best. {explained('bcr')}"]


def levelling_down(narrator: Narrator, **setting: object) -> list[str]:
    rows = narrator.frames("frontier", dataset=narrator.dataset, levels_down=True, **setting)
    return [
        f"It can narrow the gap for {narrator.frames.group(it)} by making the better-off group "
        "worse off, without helping the other (levelling down)."
        for it in rows.head(1).itertuples()
    ]
