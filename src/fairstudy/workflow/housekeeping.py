"""Keep a study's folder in step with its plan, and clear the results that it no longer uses."""

from pathlib import Path
from typing import TYPE_CHECKING

from fairstudy.core.resources import write_whole
from fairstudy.core.stores import PARTIAL
from fairstudy.report.files import files_of
from fairstudy.study import folder
from fairstudy.study.batches import Span
from fairstudy.workflow.ownership import owner_file

if TYPE_CHECKING:
    from fairstudy.workflow.plan import Plan

_SEEDS, _IN_USE = "private/seeds.txt", "private/in-use.txt"


def earlier_seeds(out: Path) -> list[Span]:
    """The blocks of seeds that earlier runs fitted."""
    file = out / _SEEDS
    lines = file.read_text().split() if file.exists() else []
    return [Span(*map(int, line.split("-"))) for line in lines]


def notice_losses(plan: "Plan") -> None:
    """Snakemake does not look inside folders, so `export` runs again if it lacks any file."""
    receipt = Path(plan.export.receipt)
    files = receipt.read_text(encoding="utf-8").splitlines() if receipt.exists() else []
    if not all(Path(file).exists() for file in files):
        receipt.unlink()


def prepare(plan: "Plan") -> None:
    """Before any job starts. A receipt of other results must not outlive the files it stood for."""
    out = Path(plan.out)
    current = [plan.run, *(it.receipt for it in (plan.export, plan.page, *plan.figures))]
    stale = set(Path(plan.receipts).glob("*")) - set(map(Path, current))
    for path in *stale, *plan.store.folder.glob(f"{PARTIAL}*"):
        folder.remove(path)
    folder.prepare(out, plan.tasks, files_of(plan.items))
    plan.store.folder.mkdir(exist_ok=True)
    write_whole(owner_file(plan.study.study), plan.owner)
    write_whole(out / _SEEDS, "\n".join(map(str, sorted({*earlier_seeds(out), *plan.seeds}))))
    write_whole(out / _IN_USE, "\n".join(plan.store.keys.values()))


def clear(out: Path, everything: bool) -> int:
    """Delete the stored results that the last run did not use, or all. Returns the bytes freed."""
    listing = out / _IN_USE
    in_use = set(listing.read_text().split()) if listing.exists() and not everything else set()
    linked = set() if everything else {it.resolve() for it in out.glob("private/*/splits-*/**/*")}
    unused = [
        path
        for path in out.glob("private/store/*")
        if path.name.partition("-")[0] not in in_use and path.resolve() not in linked
    ]
    if everything:
        unused += [*out.glob("private/*/splits-*"), *out.glob("logs"), *out.glob(_SEEDS)]
    files = [it for path in unused for it in (path, *path.rglob("*"))]
    freed = sum(it.lstat().st_size for it in files if it.is_file())
    for path in unused:
        folder.remove(path)
    return freed
