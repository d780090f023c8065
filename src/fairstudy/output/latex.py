"""Tables as LaTeX that fits the page, with the packages longtable and booktabs alone.

Text wraps. If that is not enough, labels that many rows share become headings above those rows,
and then the columns that are left over go on in a further part. Widths are in ems of Computer
Modern, rounded up.
"""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from fairstudy.output.tables import is_number, label_columns
from fairstudy.output.uncertainty import TIE, intervals_in, with_uncertainty

_LINE = 38.5  # the narrowest line of the standard classes, in \footnotesize
_GAP = 0.8  # between two columns
_MOST_HEADINGS = 0.4  # for each row
_LONGEST_WORD = 14  # letters; a longer one may be broken
_BREAK = "\N{ZERO WIDTH SPACE}"
_WIDTHS = {0.29: ".,:;'![]il", 0.34: f" {TIE}-j", 0.4: "()frstI", 0.45: "cez†"}
_WIDTHS |= {0.51: "0123456789ago/", 0.57: "bdhknpquvxySJ_", 0.7: "EFLPZ"}
_WIDTHS |= {0.79: "w<>+=−±ABCDGHKNOQRTUVXY", 0.85: "m%"}
_WIDTH_OF = {letter: width for width, letters in _WIDTHS.items() for letter in letters}
_WIDEST = 1.05
_SYMBOLS = {"−": "-", "×": r"\times", "÷": r"\div", "±": r"\pm", "≤": r"\le", "≥": r"\ge"}
_SYMBOLS |= {"≈": r"\approx", "≠": r"\ne", "∞": r"\infty", "α": r"\alpha", "<": "<", ">": ">"}
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"|": r"\textbar{}", "[": "{[}", "*": "{*}", TIE: "~", _BREAK: r"\allowbreak{}"}
    | {mark: f"${command}$" for mark, command in _SYMBOLS.items()}
)


class _Column(NamedTuple):
    header: str
    cells: list[str]
    is_numeric: bool
    least: float  # its width with as much wrapping as still reads well
    unwrapped: float  # the width of its cells
    most: float  # and of its header too


def latex_text(
    table: pd.DataFrame, title: str, label: str = "", note: str = "", decimals: int = 3
) -> str:
    """A `longtable` with `title` as its caption, and `note` and the table's own note under it."""
    text = with_uncertainty(table, decimals)
    columns = {name: _column(name, text[name], is_number(table[name])) for name in text}
    notes = [note, table.attrs.get("note", ""), *_legend(table)]
    labels = label_columns(table)
    spanning: list[str] = []
    for name in list(labels):
        if len(table) < 2 or len(columns) < 3 or _fit(columns.values()):
            break
        if text[name].nunique() == 1:
            notes.append(f"In every row, {name} is {text[name].iloc[0] or 'blank'}.")
            labels.remove(name)
            del columns[name]
        elif _starts(text[[*spanning, name]]).mean() <= _MOST_HEADINGS:
            spanning.append(name)
            del columns[name]
    headings = _headings(text[spanning])
    first, *others = _parts(columns, labels, text)

    caption = rf"\caption{{{_escaped(_breakable(title))}}}\label{{tab:{_key(label or title)}}} \\"
    lines = [r"\begingroup\footnotesize"]
    lines.append(
        rf"\setlength{{\tabcolsep}}{{{_GAP / 2}em}}\setlength{{\LTcapwidth}}{{\linewidth}}"
    )
    lines += _longtable(first, headings, caption)
    for part in others:
        lines.append(r"\addtocounter{table}{-1}")
        lines += _longtable(part, headings, r"\caption[]{Continued, with further columns} \\")
    if remarks := _breakable(" ".join(notes)):
        lines.append(rf"\noindent\raggedright {_escaped(remarks)}\par\bigskip")
    return "\n".join([*lines, r"\endgroup", ""])


def _legend(table: pd.DataFrame) -> list[str]:
    sentences = []
    if intervals_in(table):
        sentences.append("Brackets hold the low and the high end of each value's interval.")
    if table.attrs.get("sd"):
        sentences.append("After ± is the standard deviation of the values that were averaged.")
    return sentences


def _starts(labels: pd.DataFrame) -> pd.Series:
    """Whether each row's labels differ from those of the row above."""
    return labels.ne(labels.shift()).any(axis=1)


def _headings(labels: pd.DataFrame) -> dict[int, str]:
    """By the place of the row that each stands above."""
    return {
        place: "; ".join(f"{name}: {it}" for name, it in labels.iloc[place].items() if it) or "–"
        for place, starts in enumerate(_starts(labels))
        if starts
    }


def _column(name: str, text: Iterable[str], is_numeric: bool) -> _Column:
    header = _breakable(_capitalised(name))
    cells = [it if is_numeric else _breakable(it) for it in text]
    distinct = set(cells)
    words = {word for cell in (header, *distinct) for word in re.split(f"[ {_BREAK}]", cell)}
    unwrapped = max(map(_width, distinct), default=0)
    prose = min(unwrapped / 4, _LINE / 3)  # a sentence needs more than a word to the line
    least = max(*map(_width, words), prose, 1)
    most = max(unwrapped, _width(header), least)
    return _Column(header, cells, is_numeric, least, max(unwrapped, least), most)


def _fit(columns: Iterable[_Column], room: float = _LINE) -> bool:
    return sum(it.least + _GAP for it in columns) - _GAP <= room


def _parts(
    columns: dict[str, _Column], labels: list[str], text: pd.DataFrame
) -> list[list[_Column]]:
    """Each part repeats the labels of the rows, or else a number for each row."""
    if _fit(columns.values()):
        return [list(columns.values())]
    repeated = [columns[name] for name in labels if name in columns]
    if labels and _fit(repeated, _LINE * 0.6) and not text.duplicated(labels).any():
        rest = [column for name, column in columns.items() if name not in labels]
    else:
        repeated = [_column("Row", map(str, range(1, len(text) + 1)), is_numeric=True)]
        rest = list(columns.values())
    parts = [list(repeated)]
    for column in rest:
        if not _fit([*parts[-1], column]):
            parts.append(list(repeated))
        parts[-1].append(column)
    return parts


def _widths(columns: list[_Column]) -> list[float]:
    """Spare room unwraps cells and then headers, the cheapest first. Long text shares the rest."""
    widths = [it.least for it in columns]
    spare = _LINE - sum(widths) - _GAP * (len(columns) - 1)
    unwrapped = [it.unwrapped for it in columns]
    if sum(it.unwrapped - it.least for it in columns if it.is_numeric) > spare:
        # Every uncertainty goes under its value, or none does.
        unwrapped = [it.least if it.is_numeric else it.unwrapped for it in columns]
    whole = [
        it.most if to == it.unwrapped else to for it, to in zip(columns, unwrapped, strict=True)
    ]
    for wanted in unwrapped, whole:
        lacking = {place: wanted[place] - width for place, width in enumerate(widths)}
        for place in sorted(lacking, key=lacking.__getitem__):
            if lacking[place] <= spare:
                spare -= lacking.pop(place)
                widths[place] = wanted[place]
        if prose := [place for place in lacking if not columns[place].is_numeric]:
            for place in prose:
                widths[place] += spare / len(prose)
            break
    return widths


def _longtable(columns: list[_Column], headings: dict[int, str], caption: str) -> list[str]:
    kinds, starts, widths = [], [], _widths(columns)
    for column, width in zip(columns, widths, strict=True):
        if width >= column.most:
            kinds.append("r" if column.is_numeric else "l")
            starts.append("")
        else:
            kinds.append(f"p{{{_share(width)}}}")
            starts.append(r"\raggedleft " if column.is_numeric else r"\raggedright ")
    end = r" \tabularnewline" if starts[-1] else r" \\"  # ragged text gives \\ another meaning

    def line(cells: Iterable[str]) -> str:
        return " & ".join(a + _escaped(b) for a, b in zip(starts, cells, strict=True)) + end

    # A heading takes no width, or longtable would widen the last column by what early rows leave.
    span = _share(sum(widths) + _GAP * (len(columns) - 1))
    across = rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}"
    body = []
    for place, cells in enumerate(zip(*(it.cells for it in columns), strict=True)):
        if place in headings:
            heading = _escaped(_breakable(_capitalised(headings[place])))
            box = rf"\parbox[t]{{{span}}}{{\raggedright\itshape {heading}\strut}}"
            body += [r"\addlinespace", rf"{across}{{\rlap{{{box}}}}} \\*"]
        body.append(line(cells))
    head = [r"\toprule", line(it.header for it in columns), r"\midrule"]
    return [
        rf"\begin{{longtable}}{{@{{}}{''.join(kinds)}@{{}}}}",
        caption,
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        *body,
        r"\end{longtable}",
    ]


def _share(width: float) -> str:
    """A width as a share of the line, so that a wider page gives it more room."""
    return rf"{math.floor(width / _LINE * 10_000) / 10_000}\linewidth"


def _capitalised(text: str) -> str:
    """Symbols such as p, and names such as job_id, stay as they are."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]{2,}\b", text) else text


def _breakable(text: str) -> str:
    """On one line, with places to break after hyphens and within very long words."""
    text = re.sub(r"(?<=\w{3}[-_])(?=[^\W\d])", _BREAK, " ".join(text.split()))
    text = text.replace(" †", f"{TIE}†")
    letter = f"[^ {_BREAK}]"
    return re.sub(f"{letter}{{{_LONGEST_WORD}}}(?={letter}{{3}})", rf"\g<0>{_BREAK}", text)


def _width(text: str) -> float:
    return sum(_WIDTH_OF.get(letter, _WIDEST) for letter in text if letter != _BREAK)


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _key(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9.]+", text.lower()))
