"""The one parser of tags: IO, BIO, IOB1, BIOES, BMES and BILOU, however they are spelled."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..engine.compiled import Array, helper, kernel, offsets

# A tag's place in its entity. BMES's M is an I, and a BARE tag is a type without a prefix.
B, I, E, S, L, U = b"BIESLU"  # noqa: E741
OUTSIDE, BARE = 0, 1
OUTSIDE_TAGS = ("O", "o", "0", "_", "-", "")

_AFFIXED = (
    re.compile(r"(?P<letter>[BIMESLU])"),
    re.compile(r"(?P<letter>[BIMESLUbimeslu])[-_](?P<kind>.*)", re.S),
    re.compile(r"(?P<kind>.+)[-_](?P<letter>[BI])", re.S),
)
_UNIVERSAL = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_PENN = (
    r"(NN|JJ|RB|VB|PRP|WP)[A-Z$]{0,2} CC CD DT EX FW IN LS MD PDT POS RP TO UH WDT WRB HYPH NFP -[LR].B- \W+"
)
_PART_OF_SPEECH = re.compile("|".join(f"{_UNIVERSAL} {_PENN}".split()))


class Tag(NamedTuple):
    place: int
    kind: str


class Entity(NamedTuple):
    kind: str
    row: int
    start: int
    end: int


def _affixed(tag: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(tag) for pattern in _AFFIXED)), None)


def letter(tag: str) -> str:
    """The scheme's letter in a tag, such as "B" in "B-PER", or "" where it has none."""
    match = _affixed(tag)
    return match["letter"].upper() if match else ""


def with_letter(tag: str, new: str) -> str:
    """`tag` with another of the scheme's letters, spelled as its own is."""
    match = _affixed(tag)
    if not match:
        return tag
    start, end = match.span("letter")
    return tag[:start] + (new.lower() if match["letter"].islower() else new) + tag[end:]


def parse(tag: str) -> Tag:
    if tag in OUTSIDE_TAGS:
        return Tag(OUTSIDE, "")
    if match := _affixed(tag):
        return Tag(ord(letter(tag).replace("M", "I")), match.groupdict().get("kind", ""))
    return Tag(BARE, tag)


def is_part_of_speech(tag: str) -> bool:
    return tag not in OUTSIDE_TAGS and bool(_PART_OF_SPEECH.fullmatch(tag))


def mark_entities(tags: Iterable[str]) -> bool:
    """Whether a column with these tags marks entities, and not something that every token has."""
    tags = set(tags)
    if any(parse(tag).kind and letter(tag) for tag in tags) or all(map(letter, tags)):
        return True
    others = tags - set(OUTSIDE_TAGS)
    return others != tags and 2 * sum(map(is_part_of_speech, others)) <= len(others)


def completed(tags: Iterable[str]) -> list[str]:
    """These tags, and those that an entity of their types takes when an edit changes its length."""
    tags = set(tags)
    letters = set(map(letter, tags)) - {""}
    if "B" in letters and "M" not in letters:
        letters.add("I")
    return sorted(tags | {with_letter(tag, new) for tag in tags for new in letters})


def as_arrays(tags: Sequence[Tag]) -> tuple[Array, Array]:
    """Each tag's place, and a number for its type."""
    kinds = [tag.kind for tag in tags]
    return np.array([tag.place for tag in tags], np.int64), np.array(list(map(kinds.index, kinds)), np.int64)


def entities(rows: Sequence[Sequence[str]]) -> list[Entity]:
    """The entities in rows of tags. As in conlleval, an I- tag that continues nothing begins one."""
    numbers: dict[str, int] = {}
    codes = np.array([numbers.setdefault(tag, len(numbers)) for tags in rows for tag in tags], np.int64)
    parsed = list(map(parse, numbers))
    first = offsets(np.array(list(map(len, rows)), np.int64))
    _, owners, starts, ends = find_entities(codes, *as_arrays(parsed), first)
    found = np.column_stack((codes[starts], owners, starts - first[owners], ends - first[owners]))
    return [Entity(parsed[code].kind, *place) for code, *place in found.tolist()]


@helper
def continues(before: int, place: int) -> bool:
    """Whether a tag goes on with an entity of its own type."""
    return place in (I, E, L, BARE) and before in (B, I, BARE)


@kernel
def find_entities(codes: Array, place: Array, kind: Array, first: Array) -> tuple[Array, Array, Array, Array]:
    """The entity of each token or -1; and each entity's row, first token and end."""
    entity = np.full(len(codes), -1, np.int64)
    rows, starts, ends = np.empty_like(entity), np.empty_like(entity), np.empty_like(entity)
    n = 0
    for row in range(len(first) - 1):
        for t in range(first[row], first[row + 1]):
            code, before = codes[t], codes[t - 1]
            if place[code] == OUTSIDE:
                continue
            if t == first[row] or kind[before] != kind[code] or not continues(place[before], place[code]):
                rows[n], starts[n] = row, t
                n += 1
            entity[t], ends[n - 1] = n - 1, t + 1
    return entity, rows[:n], starts[:n], ends[:n]
