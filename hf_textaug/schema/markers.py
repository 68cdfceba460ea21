"""Inline markers, `<e1>…</e1>` and `<e2>…</e2>`, which the engine sees as anchors."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..engine import Batch, Strings
from ..engine.characters import E1_OPEN, E2_CLOSE
from ..engine.compiled import Array, at, find_bytes, helper, kernel
from ..engine.strings import set_patch, splice
from ..errors import RowError

MARKERS = ("<e1>", "</e1>", "<e2>", "</e2>")  # in the order of their anchors
MARKER = "</?e[12]>"  # a pattern for any of them
_SPELLED, _SPELLED_BOUNDS = Strings.of(MARKERS)
_ANCHORS = np.arange(E1_OPEN, E2_CLOSE + 1, dtype=np.uint8)
_MISSPELLED = len(MARKERS)


def fold_markers(batch: Batch) -> Batch:
    """`batch` with anchors for its markers; the same object if it has none."""
    cuts, row, fault = _find(batch.data, batch.bounds, batch.origin)
    if row >= 0:
        text = excerpt(batch.texts()[row])
        if fault == _MISSPELLED:
            raise RowError(
                row, f"{text} has a misspelled marker. Write them exactly so: {', '.join(MARKERS)}."
            )
        raise RowError(row, f"{text} lacks a {MARKERS[fault]}. Add it, or remove its partner.")
    if not len(cuts):
        return batch
    return batch.with_bytes(*splice(batch.data, batch.bounds, batch.origin, cuts, _ANCHORS))


def unfold_markers(batch: Batch) -> Batch:
    return batch.with_bytes(*_unfold(batch.data, batch.bounds, batch.origin))


def with_markers(units: Iterable[str], entities: Iterable[tuple[int, int, bool]]) -> list[str]:
    """Characters or tokens, with markers around each entity: its start, its end and whether it is the second."""
    marks, pieces = [], list(units)
    for start, end, is_second in entities:
        closing = 0 if end > start else 2  # at one place, a marker closes before another opens
        marks += [(start, 1, MARKERS[2 * is_second]), (end, closing, MARKERS[2 * is_second + 1])]
    for place, _, marker in sorted(marks, reverse=True):
        pieces.insert(place, marker)
    return pieces


def check_markers(texts: Sequence[str]) -> None:
    """A relation needs each marker once."""
    for row, text in enumerate(texts):
        for marker in MARKERS:
            if text.count(marker) != 1:
                fault = "is repeated" if marker in text else "is missing"
                raise RowError(
                    row, f"{marker} {fault}. Mark two entities: '<e1>Lund</e1> hosts <e2>MAX IV</e2>'."
                )


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 120 else text[:119] + "…")


@helper
def _marker(data: Array, i: int, stop: int) -> tuple[int, int]:
    """Which marker begins at the "<" at `i`, however loosely spelled, and its end; or (-1, 0)."""
    closing = number = 0
    lettered = False
    for j in range(i + 1, min(stop, i + 10)):
        byte = at(data, j)
        if byte in (ord("/"), ord("\\")) and not lettered:
            closing = 1
        elif byte | 0x20 == ord("e") and not lettered:
            lettered = True
        elif byte in (ord("1"), ord("2")) and lettered and not number:
            number = byte - ord("0")
        elif byte == ord(">") and number:
            return 2 * (number - 1) + closing, j + 1
        elif byte != ord(" "):
            break
    return -1, 0


@kernel
def _find(data: Array, bounds: Array, origin: Array) -> tuple[Array, int, int]:
    """Patches that turn markers into anchors; and the first faulty row, or -1, with the marker it lacks."""
    brackets = find_bytes(data, ord("<"), ord("<"))
    cuts, n, b = np.empty((len(brackets), 6), np.int64), 0, 0
    for row in range(len(bounds) - 1):
        is_open = 0  # a bit for each entity
        while b < len(brackets) and brackets[b] < bounds[row + 1]:
            i = brackets[b]
            b += 1
            marker, end = _marker(data, i, bounds[row + 1])
            if marker < 0:
                continue
            if end - i != 4 + marker % 2 or data[end - 3] != ord("e") or data[i + 1] == ord("\\"):
                return cuts, row, _MISSPELLED
            if is_open >> marker // 2 & 1 != marker % 2:
                return cuts, row, marker ^ 1
            is_open ^= 1 << marker // 2
            set_patch(cuts, n, row, i, end, marker, marker + 1, origin[i] if len(origin) else 0)
            n += 1
        if is_open:
            return cuts, row, 1 if is_open & 1 else 3
    return cuts[:n], -1, 0


@kernel
def _unfold(data: Array, bounds: Array, origin: Array) -> tuple[Array, Array, Array]:
    anchors = find_bytes(data, E1_OPEN, E2_CLOSE)
    cuts, row = np.empty((len(anchors), 6), np.int64), 0
    for n, i in enumerate(anchors):
        while bounds[row + 1] <= i:
            row += 1
        marker, source = at(data, i) - E1_OPEN, origin[i] if len(origin) else 0
        set_patch(cuts, n, row, i, i + 1, _SPELLED_BOUNDS[marker], _SPELLED_BOUNDS[marker + 1], source)
    return splice(data, bounds, origin, cuts, _SPELLED.copy())
