"""Tables as CSV, as LaTeX and as printed cells. Users' text stays text in each."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"−": "$-$", "×": r"$\times$", "≤": r"$\le$", "\n": " "}
)


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    def safe_column(column: pd.Series) -> pd.Series:
        risky = [] if is_number(column) else [it for it in column.unique() if inert(it) is not it]
        return column.map(inert) if risky else column

    safe = pd.DataFrame({name: safe_column(column) for name, column in table.items()})
    safe.rename(columns=inert).to_csv(path, index=False)


def write_latex(path: str | Path, table: pd.DataFrame, title: str) -> None:
    """A `longtable`, which needs that package and booktabs."""

    def line(cells: Iterable[object]) -> str:
        return " & ".join(str(cell).translate(_LATEX) for cell in cells) + r" \\"

    text = printed(table, 5)
    alignment = "".join(
        "r" if is_number(table[name]) else "p{6cm}" if text[name].str.len().max() > 45 else "l"
        for name in table.columns
    )
    lines = [rf"\begin{{longtable}}{{{alignment}}}", rf"\caption{{{title.translate(_LATEX)}}} \\"]
    lines += [r"\toprule", line(table.columns), r"\midrule", r"\endhead"]
    lines += [*map(line, text.to_numpy()), r"\bottomrule", r"\end{longtable}"]
    lines.append(table.attrs.get("note", "").translate(_LATEX))
    Path(path).write_text("\n".join(lines).rstrip() + "\n", encoding="utf-8")


def printed(table: pd.DataFrame, decimals: int) -> pd.DataFrame:
    """Every cell as text. A number that is not defined says so."""

    def column_text(column: pd.Series) -> pd.Series:
        if pd.api.types.is_bool_dtype(column):
            return column.map({True: "yes", False: "no"}).fillna("")
        if not is_number(column):
            return column.astype(object).fillna("").astype(str)
        form = f"z,.{decimals}f" if pd.api.types.is_float_dtype(column) else ",.0f"
        text = ["undefined" if pd.isna(v) else format(v, form).replace("-", "−") for v in column]
        return pd.Series(text, column.index, dtype="str")

    return pd.DataFrame({name: column_text(column) for name, column in table.items()})


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
