"""The `fairstudy` command. It imports a subcommand's libraries only to run it."""

import argparse
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fairstudy.core.errors import BAD_INPUT, FairstudyError

INTERRUPTED = 130
_MANY: dict = {"nargs": "+", "action": "extend"}
_STATUSES = (
    "exit status: 0 success, 1 a job failed, 2 bad input; with --fail-on, 3 a limit is breached, "
    "4 the data is inconclusive"
)


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options, extra = parser.parse_known_args(arguments)
    given = {key: value for key, value in vars(options).items() if value is not None}
    command = given.pop("command")
    if command in ("run", "stage"):
        given["snakemake_options"] = extra
        import_module("fairstudy.workflow.job").collect_seldom()
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if "file" in options and "file" not in given:
        given["file"] = _file_after_list(given, parser)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        return import_module(f"fairstudy.cli.{command}").main(**given)
    except (FairstudyError, OSError) as error:
        print(f"fairstudy: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _file_after_list(given: dict[str, Any], parser: argparse.ArgumentParser) -> str:
    """Take the file back from the option of several values that it was named after."""
    lists = [it for it in given.values() if isinstance(it, list) and len(it) > 1]
    holders = [it for it in lists if isinstance(it[-1], str) and Path(it[-1]).is_file()]
    if len(holders) != 1:
        parser.error("name the table's file, which must exist, before the options")
    return holders[0].pop()


class _Once(argparse.Action):
    """Stores an option's value. argparse would let a second one replace it without a word."""

    def __call__(self, parser: Any, namespace: Any, value: Any, option: str | None = None) -> None:
        if getattr(namespace, self.dest) not in (self.default, value):
            parser.error(f"{option} is given twice, and takes one value")
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _Once)


def _add_file(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    file = add("file", help="a table: CSV, Excel, Parquet, JSON Lines, Stata, SPSS or SAS")
    file.required = False  # or else `_file_after_list` finds it
    add("--sheet", help="the worksheet to read, if there are several")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if ambiguous")


def _add_table(command: argparse.ArgumentParser) -> None:
    _add_file(command)
    add = command.add_argument
    add(
        "--sensitive",
        required=True,
        nargs="+",
        action="extend",
        metavar="COL[=REFERENCE]",
        help=(
            "the sensitive attributes, as in sex=Male; each group is compared with the reference "
            "group (default: the largest)"
        ),
    )
    add(
        "--cut", action="append", metavar="COL=N[,N]", help="cut a number into ranges, as in age=40"
    )
    add(
        "--missing",
        nargs="*",
        action="extend",
        metavar="MARK",
        help="the values that mean a blank (default: NA, ?, null, ...)",
    )
    add(
        "--person",
        metavar="COL",
        help="the column that identifies a person, or none (default: detected)",
    )


def _add_audit(command: argparse.ArgumentParser) -> None:
    _add_table(command)
    add = command.add_argument_group("what to audit").add_argument
    add("--decision", metavar="COL", help="the column of decisions, or several to compare", **_MANY)
    add("--favourable", metavar="VALUE", help="the values that are good for the person", **_MANY)
    add(
        "--unfavourable",
        metavar="VALUE",
        help="the bad values; any other value then counts as no decision",
        **_MANY,
    )
    add("--score", metavar="COL", help="the column of scores, or several to compare", **_MANY)
    add(
        "--higher-is",
        choices=["favourable", "unfavourable"],
        help="whether a higher score or amount is good for the person",
    )
    add(
        "--threshold",
        metavar="T",
        help=(
            "the cut-off: a score of T or more counts as high; with the word median, a score above "
            "the median does"
        ),
        **_MANY,
    )
    add("--top", metavar="N", help="select the best scores: a share such as 10%%, or a number")
    add("--stages", metavar="COL", help="the decision columns of a funnel, in order", **_MANY)
    add("--amount", metavar="COL", help="a numeric column to audit, such as pay or a price")
    add("--label", metavar="COL", help="the column of true outcomes, if they are known")
    add(
        "--favourable-label",
        metavar="VALUE",
        help="the good outcomes, if they differ from --favourable",
        **_MANY,
    )
    for role in "decision", "label":
        meanings = ["unfavourable", "favourable", "unknown"]
        add(f"--blank-{role}", choices=meanings, help=f"what an empty {role} means")

    add = command.add_argument_group("whom to compare").add_argument
    add("--weight", metavar="COL", help="the column of sampling weights")
    add("--count", metavar="COL", help="how many people each row stands for")
    merging = "merge some values into one group, as in: race=Other Asian Pacific"
    add("--merge", nargs="+", action="append", metavar=("COL=NAME", "VALUE"), help=merging)
    add(
        "--no-intersect",
        dest="intersect",
        action="store_false",
        help="do not audit the combination of the sensitive attributes",
    )
    add(
        "--by",
        metavar="COL",
        help="also audit each value of these columns separately, such as each job",
        **_MANY,
    )
    add(
        "--over",
        metavar="COL=PERIOD",
        help="follow the gap by month, quarter or year, as in applied_on=quarter",
    )
    add(
        "--control",
        metavar="COL",
        help="legitimate factors to adjust the gap for, such as income",
        **_MANY,
    )
    add("--codes", metavar="COL", help="controls whose numbers are really categories", **_MANY)
    add(
        "--features",
        metavar="COL",
        help="the columns that make two people similar, for individual fairness",
        **_MANY,
    )

    add = command.add_argument_group("what to report").add_argument
    add(
        "--min-group",
        type=int,
        metavar="N",
        help="hide the results of groups with fewer people (default: 5)",
    )
    own = "a metric of your own, as in: gap=module.function"
    add("--metric", dest="metrics", metavar="NAME=FUNCTION", help=own, **_MANY)
    add(
        "--fail-on",
        metavar="BOUND",
        help="exit with 3 if a fairness limit is breached, as in 'di<0.8' or 'spd>0.1'",
        **_MANY,
    )
    add(
        "--standard",
        choices=["ll144"],
        help="add the tables and public summary of New York City's Local Law 144",
    )
    add("--data-source", metavar="TEXT", help="for ll144: where the data came from")
    add(
        "--in-use-since",
        metavar="DATE",
        help="for ll144: when the tool was first used, as in 2024-01-31",
    )
    excluded = "for ll144: give no impact ratio for smaller categories (default: 2)"
    add("--exclude-under", type=float, metavar="PERCENT", help=excluded)
    add("--out", metavar="DIR", help="the report's folder (default: audit, or none with --json)")
    add("--json", action="store_true", help="print the result as JSON")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="fairstudy",
        description="Study how pipeline choices change fairness, or audit existing decisions.",
        epilog=_STATUSES,
    )
    parser.add_argument("--version", action="version", version=version("fairstudy"))
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="write a study.yaml for your table")
    _add_table(init)
    add = init.add_argument
    add(
        "--label",
        required=True,
        metavar="COL",
        help="the column to predict, which must have two values",
    )
    add(
        "--favourable",
        required=True,
        metavar="VALUE",
        help="the label's value that is good for the person",
    )
    add("--blank-label", choices=["unfavourable", "favourable"], help="what an empty label means")
    add("--codes", metavar="COL", help="columns of numbers that are really categories", **_MANY)
    add(
        "--out",
        default="study.yaml",
        metavar="FILE",
        help="the file to write (default: study.yaml)",
    )

    forwards: dict = {"epilog": "Other options go to Snakemake.", "allow_abbrev": False}
    run = commands.add_parser("run", help="run a study", **forwards)
    stage = commands.add_parser(
        "stage",
        help="download and install what a study needs, so that it can run without a network",
        **forwards,
    )
    for command in run, stage:
        studies = (
            "a study's YAML file (default: study.yaml), or a built-in study: thesis, quick or "
            "mitigation"
        )
        command.add_argument("study", nargs="?", default="study.yaml", help=studies)
    add = run.add_argument
    add("--cores", "-c", metavar="N", help="the number of cores to use (default: all)")
    add("--profile", metavar="NAME", help="slurm, or a Snakemake profile of your own")
    add("--account", metavar="NAME", help="the Slurm account")
    add("--partition", metavar="NAME", help="the Slurm partition")

    clean = commands.add_parser(
        "clean", help="delete the stored results that a study no longer uses"
    )
    clean.add_argument("study", nargs="?", default="study.yaml", help=studies)
    clean.add_argument(
        "--all",
        dest="everything",
        action="store_true",
        help="delete all stored results, so that the next run starts afresh",
    )

    _add_audit(
        commands.add_parser("audit", help="audit decisions, scores or amounts", epilog=_STATUSES)
    )

    predict = commands.add_parser("predict", help="decide on new rows with a saved pipeline")
    add = predict.add_argument
    add("pipeline", help="a pipeline.zip that a study saved")
    _add_file(predict)
    add(
        "--trust",
        metavar="NAME",
        help="further classes that the pipeline may run, such as xgboost.XGBClassifier",
        **_MANY,
    )
    add(
        "--keep", metavar="COL", help="columns to copy beside the decisions, such as an id", **_MANY
    )
    add(
        "--out",
        default="decisions.csv",
        metavar="FILE",
        help="the file to write (default: decisions.csv)",
    )

    example = commands.add_parser("example", help="write a made-up table to try things on")
    example.add_argument("file", help="the CSV file to write")
    tables = ["screening", "hiring", "loans"]
    example.add_argument(
        "--table",
        choices=tables,
        default="screening",
        help="which example to write (default: screening)",
    )
    return parser
