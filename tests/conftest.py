import os
import shutil
import subprocess
import sys

import pytest
import yaml
from hypothesis import settings
from studies import Run, thesis

from fairstudy.core.resources import ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real():
    """The three real datasets under one seed. The first use downloads them."""
    study = thesis(seeds=1)
    return {name: Run(study, name) for name in study.grid.datasets}


@pytest.fixture(scope="session")
def snakemake():
    def run(folder, config, *arguments, cores=2, check=True, root=ROOT, path=""):
        (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        command = [sys.executable, "-m", "snakemake", *arguments, "-s", root / "Snakefile"]
        command += ["--cores", str(cores), "--configfile", "config.yaml"]
        environment = os.environ | {"PYTHONPATH": f"{root / 'src'}:{path}".rstrip(":")}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr[-3000:]
        return done

    return run


@pytest.fixture(scope="session")
def quick_config():
    return yaml.safe_load((ROOT / "config/quick.yaml").read_text())


@pytest.fixture(scope="session")
def quick(tmp_path_factory, snakemake, quick_config):
    """The folder of a finished quick study."""
    folder = tmp_path_factory.mktemp("quick")
    snakemake(folder, quick_config, cores=8)
    return folder / "results/quick"


@pytest.fixture(scope="session")
def browse():
    """Opens a file in headless Chromium, offline. `page.faults` lists errors and requests."""
    from playwright.sync_api import sync_playwright

    names = "chromium", "chromium-browser", "google-chrome"
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium, or set CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])

        def open_page(path):
            page = browser.new_page(offline=True, viewport={"width": 1440, "height": 900})
            faults = page.faults = []
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
            page.on("console", lambda line: line.type == "error" and faults.append(line.text))
            page.on("request", lambda it: it.url.startswith("http") and faults.append(it.url))
            page.goto(path.as_uri())
            return page

        yield open_page
        browser.close()
