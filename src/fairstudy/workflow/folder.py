"""Ready a study's folder for a run: nothing of what has left the study may pass for current."""

import shutil
from pathlib import Path

from fairstudy.workflow.plan import Plan, owner_file
from fairstudy.workflow.training import Training

_NOTICE = """This folder holds data on individual people, and only its owner can read it.
Do not share it. Everything else in the study's folder holds aggregates only.
"""


def notice_losses(plan: Plan) -> None:
    """Snakemake does not look inside a folder. Without its list of files, it is made again."""
    for name in plan.study.grid.datasets:
        listing = Path(plan.audited.format(dataset=name))
        files = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
        if not all(Path(file).exists() for file in files):
            listing.unlink()


def prepare(training: Training) -> None:
    plan = training.plan
    private = Path(plan.private)
    private.mkdir(parents=True, exist_ok=True)
    private.chmod(0o700)
    (private / "README.txt").write_text(_NOTICE)
    owner_file(plan.study.study).write_text(plan.owner, encoding="utf-8")

    current, index = set(map(Path, plan.results())), private / "outputs.txt"
    for old in map(Path, index.read_text().splitlines() if index.exists() else []):
        # A folder that was renamed lists another study's files, and a kill can cut a line short.
        if old not in current and Path(plan.out) in old.parents and ".." not in old.parts:
            if old.parent == Path(plan.audits).parent and old.is_dir():
                shutil.rmtree(old)
            elif old.is_file():
                old.unlink()
    index.write_text("".join(f"{file}\n" for file in sorted(current)))

    # Models stay, in case they are wanted again, but the data may change under them.
    stored = {
        file for it in ("*/*", "*/*/*") for file in private.glob(f"*/splits-0-0/*/*/{it}.arrow")
    }
    retired = sorted(
        file.relative_to(private) for file in stored - set(map(Path, training.scores()))
    )
    (private / "retired.txt").write_text("".join(f"{file.as_posix()}\n" for file in retired))
