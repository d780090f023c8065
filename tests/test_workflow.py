import os
import re
import shutil

import pages
import pandas as pd
import pyarrow.parquet as pq
import pytest

import fairstudy


def planned(done):
    """The jobs of a dry run, counted by rule."""
    found = re.findall(r"^(\w+) +(\d+)$", done.stdout + done.stderr, re.MULTILINE)
    return {rule: int(count) for rule, count in found if rule != "total"}


def test_outputs(quick):
    metrics = pd.read_parquet(quick / "metrics.parquet")
    keys = ["dataset", "encoding", "sampler", "learner", "sensitive_attribute", "mitigation"]
    keys += ["strength", "split", "seed", "fold", "attribute", "group", "reference"]
    assert len(metrics.drop_duplicates(keys)) == len(metrics) == 16 * 2 * 5
    assert pq.read_schema(quick / "metrics.parquet").metadata[b"fairstudy.format"] == b"2"
    balanced = metrics["sampler"] == "undersampling-multivariate"
    assert metrics.loc[balanced, ["spd_ratio", "npi_ratio"]].isna().all(axis=None)
    assert metrics.loc[~balanced, ["spd_ratio", "npi_ratio"]].notna().all(axis=None)
    for folder, first, second in ("figures", "png", "pdf"), ("tables", "csv", "tex"):
        stems = [{f.stem for f in (quick / folder).glob(f"*.{end}")} for end in (first, second)]
        assert stems[0] == stems[1] != set()
    table = pd.read_csv(quick / "tables/table-5.3-by-classifier.csv").set_index("classifier")
    forests = metrics.query("learner == 'RF' and sensitive_attribute == 'removed'")
    assert table.loc["RFns", "1-SPD"] == pytest.approx(1 - forests["spd"].mean())


def test_an_audit_of_a_studys_rows_gives_the_studys_counts(quick):
    levels = {"learner": "RF", "encoding": "one-hot", "sensitive_attribute": "removed", "seed": 1}
    rows = fairstudy.scored_rows(quick, "german", **levels)
    columns = {"label": "study_label", "decision": "study_decision", "score": "study_score"}
    result = fairstudy.audit(
        rows, sensitive="age", favourable=True, higher_is="favourable", **columns
    )
    models = pd.read_parquet(quick / "metrics.parquet").query("sampler == 'without-resampling'")
    folds = models[(models[list(levels)] == pd.Series(levels)).all(axis=1)]
    assert result.groups["n"].tolist() == [595, 105]
    assert (result.groups["tp"] + result.groups["tn"]).sum() == round(
        700 * folds["accuracy"].mean()
    )
    assert result.groups["auc"].min() > 0.5


def test_the_smallest_grid_with_another_librarys_learner(snakemake, quick_config, tmp_path, browse):
    grid = {"samplers": ["without-resampling"], "encodings": ["one-hot"], "learners": ["NB"]}
    grid |= {"datasets": ["german"], "sensitive_attribute": ["removed"]}
    changes = {"seeds": 1, "folds": 2, "grid": grid, "reported": ["equalised_odds", "ppv_ratio"]}
    learners = {"NB": {"class": "sklearn.naive_bayes.BernoulliNB"}}
    snakemake(tmp_path, quick_config | changes | {"learners": learners})
    assert "Equalised odds gap" in browse(tmp_path / "results/quick/report.html").inner_text("main")


def test_one_core_gives_the_numbers_of_eight(quick, snakemake, quick_config, tmp_path):
    snakemake(tmp_path, quick_config, "results/quick/metrics.parquet", cores=1)
    alone = pd.read_parquet(tmp_path / "results/quick/metrics.parquet")
    assert alone.equals(pd.read_parquet(quick / "metrics.parquet"))


def test_a_second_run_does_nothing(quick, snakemake, quick_config):
    assert "Nothing to be done" in snakemake(quick.parents[1], quick_config).stderr


def test_an_older_file_put_in_the_tables_place_is_read(snakemake, tmp_path):
    dataset = {"file": "t {1}.csv", "label": "y", "favourable": 1, "sensitive": {"s": {}}}
    config, target = (
        {"study": "s", "seeds": 1, "datasets": {"d": dataset}},
        "results/s/private/d/splits-0-0",
    )
    for rows in 100, 200:
        pd.DataFrame({"x": 1, "s": [0, 0, 1, 1] * rows, "y": [0, 1] * 2 * rows}).to_csv(
            tmp_path / "t {1}.csv"
        )
        os.utime(tmp_path / "t {1}.csv", (1e9 - rows, 1e9 - rows))
        snakemake(tmp_path, config, "results/s/metrics.parquet")
        assert len(pd.read_parquet(tmp_path / target / "table.parquet")) == 4 * rows


def test_a_bad_config_starts_no_job(snakemake, quick_config, tmp_path):
    done = snakemake(tmp_path, quick_config | {"seed": 1}, check=False)
    assert done.returncode
    assert done.stderr.splitlines()[-1].startswith(
        "fairstudy: Config error: unknown key 'seed'; valid choices"
    )
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "results").exists()


def test_the_page_in_chromium(quick, browse, tmp_path):
    page = browse(shutil.copyfile(quick / "report.html", tmp_path / "alone.html"))
    figures = len(list((quick / "figures").glob("*.png")))
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth > 900).length") == figures
    assert page.locator("figure").count() == figures + page.locator("table").count()
    assert min(map(len, page.locator("figcaption").all_inner_texts())) > 100
    assert pages.broken_links(browse(quick / "report.html")) == []
    assert not page.locator("#replication").count()

    table = page.locator("figure", has_text="All configurations.")
    table.get_by_label("learner").select_option("random forest")
    table.get_by_role("button", name="Statistical parity difference", exact=True).click()
    rows = [line.split("\t") for line in table.locator("tbody tr:visible").all_inner_texts()]
    gaps = [float(row[6].replace("−", "-")) for row in rows]
    assert [row[4] for row in rows] == ["random forest"] * 8
    assert gaps == sorted(gaps)
    table.get_by_role("searchbox").fill("one-hot removed")
    assert table.locator("output").inner_text() == "2 of 16 rows"
    assert page.faults == []
