"""The first page of a report."""

import math

from fairstudy.output.opening import MOST_BARS, Bar, Chart, Opening


def test_a_charts_axis_holds_zero_its_intervals_and_its_mark():
    chart = Chart("", [Bar("a", 2, "", low=-1, high=2.5), Bar("b", math.nan, "")], mark=3)
    assert [chart.place(it) for it in (-1, 0, 3, math.nan)] == [1, 25.5, 99, None]


def test_bars_that_are_left_out_do_not_stretch_the_axis():
    chart = Chart("", [Bar("a", 1, "")] * MOST_BARS + [Bar("b", 50, "")])
    assert chart.place(1) == 99


def test_an_empty_part_is_left_out():
    opening = Opening(question="Fairer?", answer=["Yes."], cost=["Little."])
    assert opening.blocks == [("Fairer?", ["Yes."]), ("What it costs", ["Little."])]


def test_only_a_long_page_shrinks_in_print():
    short, long = (Opening(question="", answer=["No."], cost=["x" * 150] * it) for it in (5, 30))
    assert 0.6 < long.zoom < short.zoom == 1
