"""A reader who tries to work out withheld people's results from an audit, by integer programming.

They know everybody's groups, stratum and grade, and who has a decision. From the audit they take
the published tables alone.
"""

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, LinearConstraint, milp

BLANK = 2


class Reader:
    """Each person has one unknown state: a decision at every threshold, and an outcome."""

    def __init__(self, known, result):
        self.known, self.options = known, result.options
        self.thresholds = sorted(self.options.threshold) or [None]
        states = [(level, y) for level in range(len(self.thresholds) + 1) for y in range(3)]
        self.level, self.outcome = np.array(states).T
        self.lines = [(np.arange(len(known)) == it, True, 1, 1) for it in range(len(known))]
        self.groups = result.groups.assign(by=result.groups.get("by", "(all)"))
        for row in self.groups.to_dict("records"):
            self._read_group(row)
        for row in result.calibration.to_dict("records"):
            self._read_bin(row)
        self._read_blanks(result.rows)

    def members(self, row):
        names = row["attribute"].split(" × ")
        found = self.known[names].astype(object).fillna("-").agg(" × ".join, axis=1)
        parts = row["group"].split(" × ")
        if any(it.startswith("(unnamed") for it in parts):
            return self._unnamed(row, names, parts)
        return (found == row["group"]).to_numpy() & self._in_stratum(row)

    def can_be(self, person, states):
        """Whether the published tables allow this person to be in one of these states."""
        lines = [*self.lines, (np.arange(len(self.known)) == person, states, 1, 1)]
        ones = np.ones(len(self.level))
        matrix = np.array([np.outer(who, ones * what).ravel() for who, what, _, _ in lines])
        low, high = (np.array([it[end] for it in lines], float) for end in (2, 3))
        constraint = LinearConstraint(matrix, low - 1e-6, high + 1e-6)
        found = milp(0 * matrix[0], constraints=constraint, integrality=1, bounds=Bounds(0, 1))
        return found.success

    def selected(self, threshold):
        return self.level > self.thresholds.index(threshold)

    def _unnamed(self, row, names, parts):
        found = self._in_stratum(row)
        for name, part in zip(names, parts, strict=True):
            sizes = self.known[name].value_counts().sort_index()
            alone = {f"(unnamed {n})": it for n, it in enumerate(sizes.index[sizes == 1], 1)}
            found = found & (self.known[name] == alone.get(part, part)).to_numpy()
        return found

    def _in_stratum(self, row):
        if row.get("by", "(all)") == "(all)":
            return np.ones(len(self.known), bool)
        return (self.known["job"] == row["by"]).to_numpy()

    def _count(self, who, states, count, left_out):
        """A count of all but some rows."""
        if pd.notna(count):
            self.lines.append((who, states, count, count + left_out))

    def _read_group(self, row):
        def left_out(name):
            return 0 if pd.isna(row.get(name)) else row[name]

        everybody, selected = self.members(row), self.selected(row.get("threshold"))
        who = everybody & self.known["decided"].to_numpy()
        out_of = row.get("selection_rate_n", who.sum())
        if pd.notna(row["selection_rate"]):
            for states, share in (selected, 1), (~selected, -1):
                rate = row["selection_rate"] if share > 0 else 1 - row["selection_rate"]
                self._count(who, states, rate * out_of, left_out("left_out"))
        if not self.options.label:
            return
        missing = left_out("outcomes_left_out")
        self._count(everybody, self.outcome == BLANK, row["no_outcome"], missing)
        for name, decision, outcome in ("tp", 1, 1), ("fp", 1, 0), ("fn", 0, 1), ("tn", 0, 0):
            if pd.notna(row["selection_rate"]):
                states = (selected == decision) & (self.outcome == outcome)
                self._count(who, states, row[name], missing)
        if "auc" in row and not left_out("scores_left_out"):
            for name, outcome in ("mean_score_negative", 0), ("mean_score_positive", 1):
                if pd.notna(row[name]):
                    excess = (self.known["grade"].fillna(row[name]) - row[name]) * everybody
                    self.lines.append((excess.to_numpy(), self.outcome == outcome, 0, 0))

    def _read_bin(self, row):
        group = self.groups.query("by == '(all)' and attribute == @row['attribute']")
        left_out = group[group["group"] == row["group"]].iloc[0].get("scores_left_out", 0)
        who = self.members(row) & np.isclose(self.known["grade"], row["score"])
        if who.any():
            self._count(who, self.outcome == 1, row["observed"] * row["n"], left_out)
            self._count(who, self.outcome == 0, (1 - row["observed"]) * row["n"], left_out)

    def _read_blanks(self, rows):
        """A total that is more than the shown groups' must count everybody."""
        total = rows.set_index("rows")["count"].get("with no outcome")
        first = self.groups.query("by == '(all)'").drop_duplicates(["attribute", "group"])
        shown = first.loc[first["attribute"] == first["attribute"].iloc[0], "no_outcome"].sum()
        if total is not None and total != shown:
            self._count(np.ones(len(self.known)), self.outcome == BLANK, total, 0)


def exposed(table, result):
    """The withheld people whose decision or outcome is fixed, and how many were tried.

    `table` has the audited columns, with `hired` or `grade`, and `good`. A result that somebody
    shares with the whole of a shown group is that group's result, and does not count.
    """
    options, fewest = result.options, result.options.min_group
    decided = table[(options.decision or options.score)[0]].notna()
    reader = Reader(
        table.drop(columns=["hired", "good"], errors="ignore").assign(decided=decided), result
    )
    rows = reader.groups.to_dict("records")
    groups = [(reader.members(row), pd.notna(row["selection_rate"])) for row in rows]

    secrets = []
    if options.decision:
        secrets.append((table["hired"], reader.selected(None), ~reader.selected(None), False))
    for threshold in options.threshold:
        selected, values = reader.selected(threshold), (table["grade"] >= threshold).where(decided)
        if not options.label:  # with labels, the reader is given the grades
            secrets.append((values, selected, ~selected, False))
    if options.label:
        by_grade = bool(options.score)
        secrets.append((table["good"], reader.outcome == 1, reader.outcome == 0, by_grade))
        for threshold in options.threshold:
            high = (table["grade"] >= threshold).to_numpy()
            reader.lines.append((high, reader.selected(threshold), high.sum(), high.sum()))
            reader.lines.append((~high & decided.to_numpy(), reader.selected(threshold), 0, 0))

    found, tried = [], 0
    for values, favourable, unfavourable, by_grade in secrets:
        values = values.astype(float).to_numpy()
        has, withheld, told = ~np.isnan(values), np.zeros(len(table), bool), False
        for who, is_shown in groups:
            parts = (
                [who & (table["grade"] == it) for it in table["grade"].unique()] if by_grade else []
            )
            for part in [who, *parts]:
                withheld |= np.asarray(part & has) & ((part & has).sum() < fewest)
            if is_shown or not (options.decision or options.threshold):
                told = told | who & ((who & has).sum() >= fewest) & (
                    len(set(values[who & has])) == 1
                )
        for person in np.flatnonzero(withheld & ~np.asarray(told)):
            own, other = (favourable, unfavourable)[:: 1 if values[person] else -1]
            tried += 1
            if not reader.can_be(person, other):
                assert reader.can_be(person, own), "the reader has misread the audit"
                found.append(person)
    return found, tried


def random_audit(seed):
    """A small table with several attributes, strata, blanks and thresholds, and its options."""
    rng = np.random.default_rng(seed)
    size = rng.integers(25, 60)

    def drawn(values, shares, blanks):
        column = pd.Series(rng.choice(values, size, p=shares), dtype=object)
        return column.mask(rng.random(size) < rng.choice([0, blanks]))

    rate = rng.uniform(0.2, 0.8)
    table = pd.DataFrame(
        {
            "sex": drawn(["f", "m", "x"], [0.4, 0.56, 0.04], 0.03),
            "race": drawn(["a", "b", "c"], [0.55, 0.35, 0.1], 0.05),
            "age": drawn(["old", "young"], [0.7, 0.3], 0.03),
            "job": drawn(["desk", "field"], [0.75, 0.25], 0),
            "hired": drawn([1, 0], [rate, 1 - rate], 0.08),
            "good": drawn([1, 0], [0.5, 0.5], 0.15),
            "grade": drawn([0, 0.5, 1], [0.45, 0.1, 0.45], 0.05).astype(float),
        }
    )
    options = {"sensitive": ["sex", "race", "age"][: rng.integers(1, 4)], "favourable": 1}
    options["intersect"] = rng.random() < 0.8
    if rng.random() < 0.5:
        options["by"] = "job"
    if rng.random() < 0.5:
        options["label"] = "good"
    if rng.random() < 0.6:
        options["decision"] = "hired"
    else:
        thresholds = [[0.5], [0.5, 1], [] if "label" in options else [1]][rng.integers(3)]
        options |= {"score": "grade", "higher_is": "favourable", "threshold": thresholds}
    return table, options
