"""English "a" and "an", mended where an edit has put a new word after one."""

import numpy as np

from . import characters as ch
from .characters import kind_at, opens
from .compiled import Array, helper, kernel
from .strings import NEW, ROW, START, STOP, TEXT_START, TEXT_STOP, set_patch

# The longest of these that a word begins with decides; "." stands for the end of the word.
_AN = """a e i o u 8 11. 18. 11t 18t heir honest hono hour x. oner unin unim unid unir unil unissu"""
_A = """eu ewe one once oui u. ubi ufo uga uk ula ulu unan unar uni unidir unilat ura ure uri uro uru
    usa use usi usu uta ute uti uto uv"""
_BEGINNINGS = _AN.split() + _A.split()
_SPELLINGS = np.array([list(beginning.ljust(7).encode()) for beginning in _BEGINNINGS], np.uint8)
_TAKES_AN = np.arange(len(_BEGINNINGS)) < len(_AN.split())
_LETTER_TAKES_AN = np.isin(np.arange(256), list(b"AEFHILMNORSX"))
_VOWELS = np.isin(np.arange(256), list(b"AEIOU"))
_LONGEST_SPELLED_OUT = 3  # "an FBI agent", but "a NASA probe"


@helper
def _takes_an(data: Array, start: int, stop: int) -> bool:
    end = start
    while end < stop and ord("A") <= data[end] <= ord("Z"):
        end += 1
    sayable = end - start == 3 and _VOWELS[data[start + 1]] and not _VOWELS[data[start + 2]]  # "a RAM chip"
    if 0 < end - start <= _LONGEST_SPELLED_OUT and not sayable and kind_at(data, end, stop) != ch.LETTER:
        return _LETTER_TAKES_AN[data[start]]
    longest, answer = 0, False
    for b in range(len(_SPELLINGS)):
        if _SPELLINGS[b, 0] != data[start] | 0x20:
            continue
        k = 0
        while _SPELLINGS[b, k] != ord(" "):
            over = start + k >= stop or (
                data[start + k] < 0x80 and kind_at(data, start + k, stop) < ch.LETTER
            )
            if _SPELLINGS[b, k] != (ord(".") if over else data[start + k] | 0x20):
                break
            k += 1
        if _SPELLINGS[b, k] == ord(" ") and k > longest:
            longest, answer = k, _TAKES_AN[b]
    return answer


@helper
def _between(byte: int) -> bool:
    """Whether this may stand between an article and its word."""
    return byte <= ord(" ") or byte == ch.SEPARATOR or opens(byte) or byte == ord('"')


@helper
def _article_before(data: Array, seam: int, start: int, stop: int) -> tuple[int, int]:
    """Where the article that leads up to `seam` begins and ends; (0, 0) if there is none."""
    end = seam
    while end > start and _between(data[end - 1]):
        end -= 1
    a = end - 2 if end > start and data[end - 1] == ord("n") else end - 1
    if a < start or data[a] | 0x20 != ord("a") or end == stop or (ord(" ") < data[end] < ch.SEPARATOR):
        return 0, 0
    if a > start and not _between(data[a - 1]) and data[a - 1] != ord("("):
        return 0, 0
    before = a
    while before > start and _between(data[before - 1]):
        before -= 1
    if data[a] == ord("A") and before > start and data[before - 1] not in (ord("."), ord("!"), ord("?")):
        return 0, 0  # "plan A"
    return a, end


@kernel
def article_patches(data: Array, bounds: Array, applied: Array, free: Array) -> Array:
    """Patches, with the text "n", that mend the articles at both ends of the patches just `applied`.

    `free` says of each whether the word before it may be touched.
    """
    cuts = np.empty((2 * len(applied), 6), np.int64)
    n = shift = 0
    for c in range(len(applied)):
        row, length = applied[c, ROW], applied[c, TEXT_STOP] - applied[c, TEXT_START]
        stop = bounds[row + 1]
        for side in range(0 if free[c] else 1, 2 if length else 1):
            a, end = _article_before(data, applied[c, START] + shift + side * length, bounds[row], stop)
            word = end
            while end and word < stop and _between(data[word]):
                word += 1
            if not end or (n and cuts[n - 1, START] == a + 1) or word == stop or data[word] >= 0x80:
                continue
            if kind_at(data, word, stop) >= ch.LETTER and _takes_an(data, word, stop) != (end - a == 2):
                set_patch(cuts, n, row, a + 1, end, 0, 2 - (end - a), NEW)
                n += 1
        shift += length - applied[c, STOP] + applied[c, START]
    return cuts[:n]
