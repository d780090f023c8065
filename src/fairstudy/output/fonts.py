"""Scripts that the figures' own font lacks, such as Chinese."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.font_manager import fontManager, get_font

_MISSING = r"Glyph (\d+) .*missing from"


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
