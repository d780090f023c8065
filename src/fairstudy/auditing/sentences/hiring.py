"""Sentences for a hiring audit that is to be filed."""

from collections.abc import Iterator

import pandas as pd

from fairstudy.auditing.layout import pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.sentences.words import each_attribute, place, rows_of
from fairstudy.data.groups import is_non_answer


def findings(groups: pd.DataFrame, gaps: pd.DataFrame, options: Options) -> Iterator[str]:
    references = gaps.query("metric == 'spd'").groupby("attribute")["reference"].first()
    for rows in each_attribute(pooled(groups)):
        for it in rows_of(rows[rows["under_four_fifths"].fillna(False)].nsmallest(1, "z")):
            found = (
                f"“{it.group}” is under four fifths of the highest selection rate, with "
                f"{it.selected:,} of {it.selection_rate_n:,} selected ({place(it)})."
            )
            if it.flip_flop:
                found += " Moving one selection would put it ahead, so that counts as no finding."
            elif it.z < 0:
                found += (
                    f" It is {-it.z:.1f} standard deviations behind “{references[it.attribute]}”, "
                    f"and would need {it.shortfall:,.1f} more selections to match that group."
                )
            yield found
    answered = pooled(groups)[lambda it: ~it["group"].map(is_non_answer).astype(bool)]
    if answered["withheld"].any() or answered["left_out"].any():
        yield (
            f"To protect categories of fewer than {options.min_group} people, the public summary "
            "withholds or trims some figures that the law asks for. --min-group 1 gives them all "
            "exactly, and so reveals those people's results."
        )
    if not options.in_use_since:
        yield (
            "The public summary is not ready to publish: it needs the date when the tool came "
            "into use (--in-use-since)."
        )
