"""Which keys lie next to each other, which letters look alike, and which letters are others with an accent."""

import unicodedata
from functools import cache

import numpy as np

from ..engine.compiled import Array

# The three rows of letters, each half a key further right than the one above, and who types on them.
_LAYOUTS = {
    "qwerty": ("qwertyuiop asdfghjkl zxcvbnm", ""),
    "swedish": ("qwertyuiopå asdfghjklöä zxcvbnm", "fi sv"),
    "danish": ("qwertyuiopå asdfghjklæø zxcvbnm", "da"),
    "norwegian": ("qwertyuiopå asdfghjkløæ zxcvbnm", "nb nn no"),
    "qwertz": ("qwertzuiopü asdfghjklöä yxcvbnm", "de"),
    "azerty": ("azertyuiop qsdfghjklm wxcvbn", "fr"),
    "spanish": ("qwertyuiop asdfghjklñ zxcvbnm", "es"),
    "russian": ("йцукенгшщзхъ фывапролджэ ячсмитьбю", "ru"),
}
KEYBOARDS = tuple(_LAYOUTS)
_LOOKALIKES = "li1I O0QD oce nu hb S5 B8 Z2 gq9 tf vy GC EF UV åä ий пн шщ ьъ"


def keyboard_of(lang: str | None) -> str:
    return next((name for name, (_, langs) in _LAYOUTS.items() if lang in langs.split()), "qwerty")


@cache
def neighbours(keyboard: str) -> Array:
    """For each code point, how many keys touch its own, and then their code points."""
    table = np.zeros((0x500, 7), np.int32)
    keys = {(y, x): key for y, row in enumerate(_LAYOUTS[keyboard][0].split()) for x, key in enumerate(row)}
    for (y, x), key in keys.items():
        around = ((y, x - 1), (y, x + 1), (y - 1, x), (y - 1, x + 1), (y + 1, x - 1), (y + 1, x))
        near = "".join(keys[place] for place in around if place in keys)
        for case in (str.lower, str.upper):
            table[ord(case(key)), : len(near) + 1] = len(near), *map(ord, case(near))
    return table


@cache
def lookalikes() -> Array:
    """Like `neighbours`, for the letters and digits that a scanner takes for each other."""
    table = np.zeros((0x500, 7), np.int32)
    for group in _LOOKALIKES.split():
        for letter in group:
            others = group.replace(letter, "")
            table[ord(letter), : len(others) + 1] = len(others), *map(ord, others)
    return table


@cache
def unaccented() -> Array:
    """For each code point, the letter that is left without its accent, or 0."""
    table = np.zeros(0x2000, np.int32)
    for code in range(0xC0, len(table)):
        base, *marks = list(unicodedata.normalize("NFD", chr(code)))
        if marks and base.isalpha() and all(0x300 <= ord(mark) < 0x370 for mark in marks):
            table[code] = ord(base)
    return table
