"""The figures' own font, and others for the scripts that it lacks, such as Chinese."""

import hashlib
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.text import Text

from fairstudy.core.errors import FairstudyError

FULL, LATIN = "DejaVu Sans", "DejaVu Sans Latin"
_LATIN = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100)])) + "–—’“”†…←→−≤≥∞"
_MISSING = r"Glyph (\d+) .*missing from"


def install_latin() -> None:
    """Offer the Latin letters of matplotlib's font as a font of their own.

    Every PDF reads its whole font in order to embed a part, which with the full font is a third
    of the time that a figure takes.
    """
    version = hashlib.sha256(f"{mpl.__version__} {_LATIN}".encode()).hexdigest()[:12]
    for face in "DejaVuSans", "DejaVuSans-Bold":
        file = Path(mpl.get_cachedir(), f"fairstudy-{face}-{version}.ttf")
        if not file.exists():
            _trim(Path(mpl.get_data_path(), "fonts/ttf", f"{face}.ttf"), file)
        fontManager.addfont(file)


def _trim(source: Path, target: Path) -> None:
    from fontTools import subset

    # Pairs of letters keep their spacing through the plain `kern` table.
    options = subset.Options(hinting=False, legacy_kern=True, notdef_outline=True, name_IDs=["*"])
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    with subset.load_font(source, options) as font:
        trimmer = subset.Subsetter(options)
        trimmer.populate(text=_LATIN)
        trimmer.subset(font)
        for record in font["name"].names:
            if record.nameID in (1, 4, 6, 16):  # the names of the family and of the face
                name = str(record).replace(FULL, LATIN)
                record.string = name.replace("DejaVuSans", "DejaVuSansLatin")
        unfinished = target.with_suffix(f".{os.getpid()}")  # another job may be making it too
        font.save(unfinished)
    unfinished.replace(target)


@contextmanager
def missing_characters() -> Iterator[set[int]]:
    """Collect the code points that drawing finds no glyph for, in place of their warnings."""
    missing: set[int] = set()
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _MISSING)
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield missing
    for it in caught:
        if glyph := re.match(_MISSING, str(it.message)):
            missing.add(int(glyph[1]))
        else:
            warnings.warn_explicit(it.message, it.category, it.filename, it.lineno)


def file_of(family: str) -> Path:
    try:
        return Path(
            fontManager.findfont(FontProperties(family=[family]), fallback_to_default=False)
        )
    except ValueError:
        raise FairstudyError(
            f"The font {family!r} is not among those that matplotlib has found. Set figures.font "
            "to an installed font, or to serif, sans-serif or monospace. If you installed it "
            f"recently, delete the fontlist files in {mpl.get_cachedir()}."
        ) from None


def fall_back(figure: Figure, foreign: set[int]) -> None:
    """Let the full font, and then any installed one, draw what the figure's own font lacks."""
    others = [FULL, *families_for(foreign), "sans-serif"]
    for text in figure.findobj(Text):
        chosen = [it for it in text.get_fontfamily() if it != LATIN]
        text.set_fontfamily(list(dict.fromkeys(chosen + others)))


def lacking(characters: set[int]) -> set[int]:
    """Those that even the full font does not have."""
    face = get_font(fontManager.findfont(FULL))
    return {it for it in characters if not face.get_char_index(it)}


def families_for(characters: set[int]) -> list[str]:
    """Installed fonts that between them have as many of the characters as can be had."""
    upright = [it for it in fontManager.ttflist if it.style == "normal" and it.weight == 400]
    families = []
    for font in sorted(upright, key=lambda it: ("Sans" not in it.name, it.name)):
        if not characters:
            break
        if font.name.startswith("Last Resort"):  # it has a box for every character
            continue
        face = get_font(font.fname)
        if covered := set(filter(face.get_char_index, characters)):
            families.append(font.name)
            characters = characters - covered
    return families
