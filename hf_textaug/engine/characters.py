"""What the engine knows about characters, and the bytes that it keeps for itself."""

import numpy as np
import regex

from .compiled import Array, at, helper

# These bytes never occur in UTF-8, so they can stand in any text without escaping. Anchors hold the edges of
# annotations: odd ones open and even ones close. Edits pass them by, which is all that moves an annotation.
OPEN, CLOSE, E1_OPEN, E1_CLOSE, E2_OPEN, E2_CLOSE = range(0xF5, 0xFB)
SEPARATOR = 0xFF  # follows each token of text that came already split

SPACE, SIGN, PICTURE, LETTER, CAPITAL, DIGIT, MARK, UNSPACED = range(8)  # from LETTER on, they make up words
_TABLE_SIZE = 0x20000
_UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
_EVERY = np.arange(_TABLE_SIZE, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _table(patterns: dict[int, str], default: int) -> Array:
    table = np.full(_TABLE_SIZE, default, np.uint8)
    for value, pattern in patterns.items():
        for run in regex.finditer(f"(?V1)[{pattern}]+", _EVERY):
            table[run.start() : run.end()] = value
    return table


def _case_table(change: str) -> Array:
    """Case changes that keep a character's width in bytes, so that they can be made in place."""
    table = np.arange(0x2100, dtype=np.int32)
    for code, character in enumerate(_EVERY[: len(table)]):
        other = getattr(character, change)()
        if other != character and len(other) == 1 and len(other.encode()) == len(character.encode()):
            table[code] = ord(other)
    return table


_KINDS = _table(
    {
        SPACE: r"\s",
        LETTER: r"\p{L}_",
        CAPITAL: r"\p{Lu}\p{Lt}",
        DIGIT: r"\p{N}",
        UNSPACED: r"\p{L}&&[ー" + "".join(rf"\p{{{script}}}" for script in _UNSPACED_SCRIPTS) + "]",
        PICTURE: r"\p{Extended_Pictographic}\p{Regional_Indicator}",
        MARK: r"\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}\u200d\u2060\u00ad",
    },
    default=SIGN,
)
_LINKERS = _table({1: r"\p{ccc=Virama}"}, default=0)[:0x2000].copy()
_LOWER, _UPPER = _case_table("lower"), _case_table("upper")
_LOWER[ord("’")] = ord("'")  # so that both spellings of "don't" are one word


@helper
def read(data: Array, i: int) -> tuple[int, int]:
    """The character at byte `i`, and where the next begins. The engine's own bytes come back negated."""
    byte = at(data, i)
    if byte < 0x80:
        return byte, i + 1
    if byte < 0xE0:
        return (byte & 0x1F) << 6 | at(data, i + 1) & 0x3F, i + 2
    if byte < 0xF0:
        return (byte & 0x0F) << 12 | (at(data, i + 1) & 0x3F) << 6 | at(data, i + 2) & 0x3F, i + 3
    if byte >= OPEN:
        return -byte, i + 1
    high = (byte & 0x07) << 18 | (at(data, i + 1) & 0x3F) << 12
    return high | (at(data, i + 2) & 0x3F) << 6 | at(data, i + 3) & 0x3F, i + 4


@helper
def write(data: Array, i: int, code: int) -> int:
    """Write a character below U+10000 at byte `i`, and return where it ends."""
    if code < 0x80:
        data[i] = code
        return i + 1
    width = 2 if code < 0x800 else 3
    data[i] = 0xC0 | code >> 6 if width == 2 else 0xE0 | code >> 12
    for k in range(1, width):
        data[i + k] = 0x80 | (code >> 6 * (width - 1 - k)) & 0x3F
    return i + width


@helper
def kind_of(code: int) -> int:
    if 0 <= code < _TABLE_SIZE:
        return at(_KINDS, code)
    if code < 0:
        return SPACE if code == -SEPARATOR else SIGN
    return UNSPACED if code < 0x40000 else MARK if 0xE0000 <= code < 0xE1000 else SIGN


@helper
def kind_at(data: Array, i: int, stop: int) -> int:
    return kind_of(read(data, i)[0]) if i < stop else SPACE


@helper
def lower(code: int) -> int:
    return at(_LOWER, code) if 0 <= code < len(_LOWER) else code


@helper
def upper(code: int) -> int:
    return at(_UPPER, code) if 0 <= code < len(_UPPER) else code


@helper
def is_anchor(byte: int) -> bool:
    return OPEN <= byte <= E2_CLOSE


@helper
def opens(byte: int) -> bool:
    return is_anchor(byte) and byte % 2 == 1


@helper
def grapheme_end(data: Array, i: int, stop: int) -> int:
    """Where the grapheme at `i` ends: after its marks, and after the consonants that a virama joins to it."""
    _, i = read(data, i)
    linked = False
    while i < stop:
        code, after = read(data, i)
        if kind_of(code) == MARK:
            linked = linked or (code < len(_LINKERS) and _LINKERS[code] == 1)
        elif linked:
            linked = False
        else:
            break
        i = after
    return i


@helper
def ends_open(data: Array, start: int, stop: int) -> bool:
    """Whether the grapheme from `start` to `stop` ends in a virama, and so would join a letter after it."""
    linked = False
    while start < stop:
        code, start = read(data, start)
        linked = kind_of(code) == MARK and (linked or (code < len(_LINKERS) and _LINKERS[code] == 1))
    return linked
