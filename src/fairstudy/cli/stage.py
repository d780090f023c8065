"""`fairstudy stage`: fetch all that a study's jobs would need a network for."""

from fairstudy.cli import run


def main(study: str, snakemake_options: list[str]) -> int:
    return run.main(study, ["stage", *snakemake_options], cores="1")
