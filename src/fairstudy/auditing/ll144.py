"""The tables of a bias audit under New York City's Local Law 144 (6 RCNY 5-301).

They restate `groups`, and so publish nothing that it withholds.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairstudy.auditing.counts import Tally
from fairstudy.auditing.layout import keys_in, pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.outcomes import UNDECIDED
from fairstudy.core.errors import FairstudyError
from fairstudy.data.groups import is_non_answer
from fairstudy.metrics.rates import divide

UNKNOWN_CATEGORY = "(unknown)"


def tables(groups: pd.DataFrame, tally: Tally, options: Options) -> pd.DataFrame:
    """For each attribute and the intersection: its categories, and then the unknown people."""
    attributes = tally.layout.people.attributes
    if len(attributes) < 3:
        raise FairstudyError(
            "ll144 needs at least one combination of the two columns' groups that has "
            f"{options.min_group} or more people."
        )
    assessed = tally.profiles.table[tally.profiles.table["level"] != UNDECIDED]
    total, parts, groups = assessed["rows"].sum(), [], pooled(groups)
    applicants = {}
    for attribute in attributes:
        group = attribute.of_combination[assessed["combination"]]
        counts = np.bincount(group + 1, assessed["rows"], len(attribute.groups) + 1)[1:]
        applicants[attribute.name] = pd.Series(counts.astype(int), attribute.groups)
    keys = keys_in(groups, "attribute")
    for names, rows in groups.groupby(keys, sort=False):
        known = rows[~rows["group"].map(is_non_answer).astype(bool)]
        counted = known["group"].map(applicants[names[-1]])
        table = _categories(known.assign(applicants=counted)[counted > 0], total, options)
        unknown = {"category": UNKNOWN_CATEGORY, "applicants": total - counted.sum()}
        unknown["note"] = "People who gave no answer are in no category's figures."
        table = pd.concat([table, pd.DataFrame([unknown])], ignore_index=True)
        parts.append(table.assign(**dict(zip(keys, names, strict=True)))[[*keys, *table]])
    return pd.concat(parts, ignore_index=True)


def _categories(rows: pd.DataFrame, total: int, options: Options) -> pd.DataFrame:
    excluded = 100 * rows["applicants"] < options.exclude_under * total
    # Any withheld rate could be the highest, which every ratio is measured against.
    has_ratios = not (rows["withheld"] & ~excluded).any()
    counted = rows["selection_rate"].where(has_ratios & ~excluded)
    notes = [
        " ".join(_notes(row, is_excluded, has_ratios, options))
        for row, is_excluded in zip(rows.to_dict("records"), excluded, strict=True)
    ]
    found = {"category": rows["group"], "applicants": rows["applicants"]}
    found |= {"selected": rows["selected"], "rate": rows["selection_rate"]}
    return pd.DataFrame(found | {"impact_ratio": divide(counted, counted.max()), "note": notes})


def _notes(row: dict, is_excluded: bool, has_ratios: bool, options: Options) -> Iterator[str]:
    if is_excluded:
        yield f"Under {options.exclude_under:g}% of the data, so it has no impact ratio."
    elif not has_ratios and not row["withheld"]:
        yield "It has no impact ratio, because a withheld rate could be the highest."
    if row["withheld_because"] == "small":
        yield f"The rate is withheld, to protect fewer than {options.min_group} people."
    elif row["withheld"]:
        yield "The rate is withheld, because a very small category's would follow from it."
    elif row["left_out"]:
        yield f"To protect a very small category, the rate leaves out {row['left_out']:,} of them."
