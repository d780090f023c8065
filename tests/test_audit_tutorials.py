"""The hiring and lending tutorials' commands run, and give what the pages say."""

import json
import sys

import pandas as pd
import pytest
from test_installed import follow_tutorial

from fairstudy.core.resources import ROOT

pytestmark = pytest.mark.slow


def follow(page, folder):
    return " ".join(follow_tutorial(page, folder, ROOT / sys.executable).split())


def findings(folder):
    return json.loads((folder / "audit.json").read_text())["findings"]


def test_the_hiring_tutorial(tmp_path):
    assert "Public summary: bias-audit/ll144.html" in follow("tutorial-hiring.md", tmp_path)
    headline = findings(tmp_path / "bias-audit")[0]
    assert "“Black” gets the favourable decision 0.69" in headline and "breaches" in headline
    small = pd.read_csv(tmp_path / "bias-audit/ll144.csv", index_col="category").loc[
        "Native American"
    ]
    assert small.rate > 0 and pd.isna(small.impact_ratio)
    assert (
        "“Black” falls behind most clearly at the stage “screen”"
        in findings(tmp_path / "funnel")[0]
    )
    assert pd.read_csv(tmp_path / "top/groups.csv", index_col="group").impact_ratio["Black"] < 0.6


def test_the_lending_tutorial(tmp_path):
    printed = follow("tutorial-lending.md", tmp_path)
    for words in (
        "is 26.2 points lower",
        "it is 19.2 points lower",
        "The gap widened",
        "“district” could stand in",
        "0.46 standard deviations",
        "same share of people, “challenger” narrows the gap",
        "Its accuracy does not differ",
        "Report: results/search/report.html",
    ):
        assert words in printed
    assert list((tmp_path / "results/search").rglob("pipeline.zip"))
