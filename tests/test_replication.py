import numpy as np
import pages
import pandas as pd
import pytest
import yaml
from studies import Run, thesis

from fairstudy.core.resources import ROOT
from fairstudy.metrics.catalogue import REPORTED
from fairstudy.study.measure import data_metrics, model_metrics
from fairstudy.thesis.replication import replicate
from fairstudy.thesis.verdicts import read_findings, verdicts

PUBLISHED = pd.read_csv(ROOT / "config/thesis/published.csv", dtype={"table": str})
GRID = thesis().grid.model_dump()


def adult(**forest):
    learners = {name: it.model_dump() for name, it in thesis().learners.items()}
    learners["RF"]["parameters"] |= forest
    run = Run(thesis(seeds=4, learners=learners), "adult")
    tally = run.tally()
    models = model_metrics("adult", tally, run.cohort.comparisons)
    data = data_metrics("adult", [run.part], GRID["encodings"], run.cohort.comparisons)
    return run, tally, models, data


@pytest.fixture(scope="module")
def four_seeds():
    return adult()


def compared(models, data):
    return replicate(PUBLISHED, models, data, GRID).dropna(subset="agrees")


def test_adult_is_near_the_published_values_on_four_seeds(four_seeds):
    cells = compared(*four_seeds[2:])
    assert len(cells) == 246
    noise = np.sqrt((1 / 4 + 1 / 30) / (2 / 30))  # against 30 seeds, for which 0.002 is the bound
    assert (cells["ours"] - cells["value"]).abs().mean() < 0.002 * noise
    assert cells["agrees"].mean() > 0.9  # an error estimated from four seeds is itself loose


def test_a_hard_voting_forest_fails_the_same_check():
    cells = compared(*adult(voting="hard")[2:])
    assert cells.loc[cells["classifier"].str.startswith("RF"), "agrees"].mean() < 0.3


def test_additions_change_nothing_and_omissions_get_no_verdict(four_seeds):
    _, _, models, data = four_seeds
    added = pd.concat([models, models.assign(sampler="mine", spd=9.0)])
    assert compared(added, data).equals(compared(models, data))
    fewer = compared(models[models["sampler"] != "oversampling-label"], data)
    assert set(fewer["table"]) == {"5.1", "5.4"}


@pytest.mark.parametrize(
    ("repeat", "reach"), [("seed", 3 * 0.1 * np.sqrt(1 / 3 + 1 / 30)), ("split", 3 * 0.1)]
)
def test_the_rule_by_hand(repeat, reach):
    keys = {"dataset": "d", "encoding": "integer", "sampler": "none", "learner": "DT"}
    models = pd.DataFrame(dict.fromkeys(REPORTED, (0.4, 0.5, 0.6)) | keys | {"split": 0, "seed": 0})
    models = models.assign(sensitive_attribute="kept", mitigation="none", **{repeat: [1, 2, 3]})
    data = pd.DataFrame([keys | {"split": 0, "spd": 0.123456, "npi": 0, "di": 1}])
    rows = [("5.3", "DT", None, "DI", 0.5 + way * reach) for way in (0.99, -1.01)]
    rows += [("5.1", None, "integer", "SPD", value) for value in (0.12346, 0.12345)]
    published = pd.DataFrame(rows, columns=["table", "classifier", "encoding", "metric", "value"])
    grid = {"encodings": ["integer"], "samplers": ["none"], "learners": ["DT"]}
    found = replicate(published.assign(dataset="d", sampling=None), models, data, grid)
    assert found["agrees"].tolist() == [True, False, True, False]
    assert found["high"][0] == pytest.approx(0.5 + reach)


def test_adults_verdicts_match_what_the_published_tables_show(four_seeds):
    run, tally, *_ = four_seeds
    findings = read_findings((ROOT / "config/thesis/findings.yaml").read_text())
    found = verdicts(findings, {"adult": tally}, {}, {"adult": run.cohort}, GRID).set_index(
        "finding"
    )
    assert found.loc[[2, 6, 8, 10], "spd"].tolist() == ["holds"] * 4
    # Claimed for COMPAS only: on Adult, Table 5.4's trees have a smaller SPD than their data.
    assert found.loc[7, ["spd", "claimed"]].tolist() == ["does not hold", False]


@pytest.mark.slow
def test_the_whole_thesis(snakemake, tmp_path, browse):
    snakemake(tmp_path, yaml.safe_load((ROOT / "config/config.yaml").read_text()), cores=8)
    results = tmp_path / "results/thesis"
    assert len(pd.read_parquet(results / "metrics.parquet")) == 25_200
    cells = pd.read_csv(results / "tables/replication.csv")
    assert cells["agrees"].sum() >= 736
    gaps = cells.query("dataset == 'adult' and table > 5.1").eval("ours - value").abs()
    assert len(gaps) == 240
    assert gaps.mean() <= 0.002
    assert gaps.max() <= 0.01
    assert sum(file.lstat().st_size for file in results.rglob("*")) < 500e6
    page = browse(results / "report.html")
    assert page.locator("figure[id^=figure]:not([id^=figure-B])").count() == 22
    assert page.locator("figure[id^=table]:not([id^=table-B])").count() == 13
    assert page.faults == []
    assert (results / "report.html").stat().st_size < 6e6
    assert pages.broken_links(page) == []
    assert pages.cut_off_in_print(page, tmp_path / "report.pdf") == []
    tables = [file.read_text("utf-8") for file in results.glob("tables/*.tex")]
    assert pages.latex_faults(tables, tmp_path) == []
