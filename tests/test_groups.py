"""Groups, their intersections and their people, as studies and audits both see them."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from fairstudy.data.groups import Attribute, Comparison, combinations_of, group_people, people_in

ROWS = st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3)), min_size=1, max_size=30)


@given(ROWS)
def test_people_are_counted_once_in_each_place(rows):
    place, person = np.array(rows).T
    person += 1
    expected = [len(set(person[place == it])) for it in range(4)]
    assert people_in(place, person, 4).tolist() == expected
    assert people_in(place, None, 4).tolist() == [(place == it).sum() for it in range(4)]


@given(ROWS)
def test_each_combination_that_occurs_has_one_number(rows):
    first, second = (pd.Categorical.from_codes(it, list("abcd")) for it in np.array(rows).T)
    number, table = combinations_of({"x": first, "y": second})
    listed = list(zip(table["x"].cat.codes, table["y"].cat.codes, strict=True))
    assert listed == sorted(set(rows))
    assert [listed[it] for it in number] == rows


def test_an_intersection_has_its_parts_references_and_leaves_out_blanks():
    columns = {
        "sex": pd.Categorical(["F", "F", "F", "M", "M", "M", "M", None]),
        "age": pd.Categorical(["old", "old", "young", "old", "young", "young", "young", "old"]),
    }
    number, table = combinations_of(columns)
    parts = [
        Attribute.of(table[name], group_people(columns[name], None), wanted)
        for name, wanted in {"sex": None, "age": "young"}.items()
    ]
    joint = Attribute.intersecting(parts, table, people_in(number, None, len(table)))
    assert parts[0].comparisons(fewest=2) == [Comparison("sex", "F", "M", [1, 2], [3, 4])]
    assert joint.people == {"F × old": 2, "F × young": 1, "M × old": 1, "M × young": 3}
    assert joint.comparisons(2) == [Comparison("sex × age", "F × old", "M × young", [1], [4])]
