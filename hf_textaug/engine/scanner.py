"""The tokeniser: one pass over a batch's bytes that finds tokens and flags them."""

import numpy as np

from . import characters as ch
from . import flags as f
from .characters import is_anchor, kind_at, kind_of, read
from .compiled import Array, at, helper, kernel
from .hashing import MISSING, find, hash_word, with_letter

LONGEST_PLACEHOLDER = 200  # bytes; bounds the search for a closing bracket
LONGEST_MARKED = 2000  # bytes; bounds the search for a closing tag
LONGEST_ENDING = 8  # characters

_KIND_FLAGS = np.zeros(8, np.int64)
_KIND_FLAGS[[ch.LETTER, ch.CAPITAL, ch.DIGIT, ch.UNSPACED]] = f.SMALL, f.INNER_CAPITAL, f.NUMBER, f.UNSPACED

# The parts that a punctuation mark can play.
_JOINS, _PARTS, _ENDS_SENTENCE, _OPENS_QUOTE, _OPENS_MARKUP = 1, 2, 4, 8, 16
_ROLES = np.zeros(0x301B, np.uint8)
for _role, _marks in {
    _JOINS: "'’-‐‑.:&·",  # between letters, it is part of the word
    _PARTS: ',;!?()[]"“”«»—–…।॥،؟、。',  # it parts words even without a space
    _ENDS_SENTENCE: ".!?।॥؟。",
    _OPENS_QUOTE: "\"'“”‘„«»([¿¡-–—*",  # a sentence may begin after it
    _OPENS_MARKUP: "[{⟦⟨〈《【〔〖〚",
}.items():
    _ROLES[[ord(mark) for mark in _marks]] |= _role


@helper
def _role_of(code: int) -> int:
    return at(_ROLES, code) if 0 <= code < len(_ROLES) else 0


@helper
def _listed(lists: Array, word: int) -> int:
    flags = find(lists, word)
    return 0 if flags == MISSING else flags


@helper
def _chunk_end(data: Array, i: int, stop: int) -> int:
    while i < stop and data[i] < ch.OPEN and kind_at(data, i, stop) != ch.SPACE:
        i = read(data, i)[1]
    return i


@helper
def _word(data: Array, start: int, stop: int, lists: Array) -> tuple[int, int, int]:
    """The end, flags and hash of the word at `start`."""
    code, i = read(data, start)
    kind = kind_of(code)
    flags = f.WORD | (f.CAPITAL if kind == ch.CAPITAL else f.GLUED if kind == ch.MARK else _KIND_FLAGS[kind])
    dravidian = 0xB80 <= code < 0xD80  # these scripts take three bytes a character, and negate by an ending
    word, part, dotted = with_letter(0, code), start, False
    while i < stop:
        code, after = read(data, i)
        if ord("a") <= code <= ord("z"):
            flags |= f.SMALL
        elif code == ord(" ") or code < 0:
            break
        elif kind_of(code) >= ch.LETTER:
            flags |= at(_KIND_FLAGS, kind_of(code))
        elif _role_of(code) & _JOINS and kind_at(data, after, stop) >= ch.LETTER:
            flags |= _listed(lists, hash_word(data, part, i)) & f.NEGATION  # "not-so-good"
            part, dotted = after, dotted or code == ord(".")
        else:
            break
        word, i = with_letter(word, code), after
    if dravidian:
        for ending in range(i - 3, max(start - 1, i - 3 * LONGEST_ENDING - 1), -3):
            if data[ending] >= 0xE0 and _listed(lists, hash_word(data, ending, i)) & f.NEGATING_END:
                flags |= f.NEGATION
    if part > start:
        flags |= _listed(lists, hash_word(data, part, i)) & f.NEGATION
    if i + 1 < stop and ord(" ") < data[i] < ch.OPEN:
        if data[i] == ord("@") and kind_at(data, i + 1, stop) >= ch.LETTER:
            return _chunk_end(data, i, stop), f.WORD | f.EMAIL, word
        if (data[i] == ord(":") and data[i + 1] == ord("/")) or (dotted and data[i] in (ord("/"), ord("?"))):
            return _chunk_end(data, i, stop), f.WORD | f.URL, word
    if dotted and not flags & f.NUMBER:
        flags |= f.URL  # a bare domain, a file name or an abbreviation
    return i, flags | _listed(lists, word), word


@helper
def _plain_word(data: Array, start: int, stop: int, space: int) -> tuple[int, int]:
    """The end and hash of a word of the letters a to z that `space` follows; the end of any other is 0."""
    i, word = start, 0
    while i < stop - 1 and ord("a") <= at(data, i) <= ord("z"):
        i, word = i + 1, with_letter(word, at(data, i))
    return i if i > start and at(data, i) == space else 0, word


@helper
def _bracket_end(data: Array, start: int, stop: int) -> int:
    """Where the partner of the bracket at `start` ends, or 0."""
    opener, i = read(data, start)
    closer = opener + (2 if ord("<") <= opener <= ord("{") else 1)  # as in Unicode's order
    depth, stop = 1, min(stop, i + LONGEST_PLACEHOLDER)
    while i < stop:
        code, i = read(data, i)
        if code < 0 or code == ord("\n"):
            break
        depth += 1 if code == opener else -1 if code == closer else 0
        if depth == 0:
            return i
    return 0


@helper
def _closing_tag_end(data: Array, start: int, end: int, stop: int) -> int:
    """For the tag from `start` to `end`, such as [E1] or <a href="…">: where its [/E1] or </a> ends, or `end`."""
    if end - start == 3 and data[start + 1] in (ord("s"), ord("p")):  # these wrap a sentence or a paragraph
        return end
    size = 1
    while start + size < end - 1 and data[start + size] != ord(" "):
        size += 1
    for i in range(end, min(stop - size - 1, end + LONGEST_MARKED)):
        if data[i] >= ch.OPEN:
            break
        if data[i] == data[start] and data[i + 1] == ord("/") and data[i + size + 1] == data[end - 1]:
            same = 1
            while same < size and data[i + 1 + same] == data[start + same]:
                same += 1
            if same == size:
                return i + size + 2
    return end


@helper
def _markup_end(data: Array, start: int, stop: int, needs_note: bool) -> int:
    """The end of what the bracket at `start` opens, with its closing tag or the note after it, as in [Oslo](city)."""
    end = _bracket_end(data, start, stop)
    if not end:
        return 0
    end = _closing_tag_end(data, start, end, stop)
    if end < stop and data[end] in (ord("("), ord("["), ord("{")):
        noted = _bracket_end(data, end, stop)
        if noted:
            return noted
    return 0 if needs_note else end


@helper
def _sign(data: Array, start: int, stop: int, lists: Array) -> tuple[int, int, int]:
    """The end, flags and hash of a token that does not begin like a word."""
    code, i = read(data, start)
    following = kind_at(data, i, stop)
    lettered = following == ch.LETTER or following == ch.CAPITAL
    ahead, end = at(data, i) if i < stop else 0, 0
    formatted = code == ord("%") and ahead == ord("(")  # as in %(count)d
    tag = code == ord("<") and (lettered or ahead in (ord("/"), ord("<")))
    if formatted or tag or code == ord("(") or _role_of(code) & _OPENS_MARKUP:
        # Round brackets are prose, unless they are doubled or carry a note.
        end = _markup_end(data, i if formatted else start, stop, code == ord("(") and ahead != ord("("))
        while formatted and end and end < stop and kind_at(data, end, stop) >= ch.LETTER:
            end = read(data, end)[1]
    if end:
        return end, f.WORD | f.PLACEHOLDER, hash_word(data, start, end)
    if following >= ch.LETTER and following != ch.MARK:
        if code == ord("@") or code == ord("#"):
            end, _, word = _word(data, i, stop, lists)
            return end, f.WORD | f.HANDLE, word
        if lettered and code in (ord("$"), ord("%"), ord("&"), ord("\\")):
            end, _, word = _word(data, i, stop, lists)
            return end, f.WORD | f.PLACEHOLDER, word
    picture = kind_of(code) == ch.PICTURE
    while following == ch.MARK or (picture and following == ch.PICTURE):
        i = read(data, i)[1]
        following = kind_at(data, i, stop)
    return i, f.WORD | f.EMOJI if picture else 0, code


@kernel
def scan(
    data: Array, bounds: Array, active: Array, tokenized: bool, lists: Array
) -> tuple[Array, Array, Array, Array, Array, Array, int]:
    """Tokens of the active rows: see `Tokens`. `lists` gives listed words their flags.

    The last value is every flag that was seen.
    """
    rows = len(bounds) - 1
    room = len(data) + rows
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    flagged, hashes = np.empty(room, np.int32), np.empty(room, np.int64)
    first, words = np.zeros(rows + 1, np.int64), np.zeros(rows, np.int64)
    n = seen = 0
    space = ch.SEPARATOR if tokenized else ord(" ")
    for row in range(rows):
        stop = bounds[row + 1]
        i = bounds[row] if active[row] else stop
        depth, gap, initial = 0, f.SPACED, f.INITIAL
        touching = -1  # the word before this one, if nothing parts them
        previous = 0  # the flags of the token before
        while i < stop:
            # Most words are small ASCII letters between two spaces, and need none of the tests below.
            after, word = _plain_word(data, i, stop, space)
            if after and gap == f.SPACED:
                flags = f.WORD | f.SMALL | _listed(lists, word) | initial | (f.ENTITY if depth else 0)
                flagged[n] = flags | gap | (f.IN_ENTITY if depth else 0)
                starts[n], ends[n], hashes[n] = i, after, word
                words[row] += 1
                n, i, seen, previous, initial = n + 1, after + 1, seen | flags, flags, 0
                continue
            code, after = read(data, i)
            kind = kind_of(code)
            if kind == ch.SPACE and (not tokenized or code == -ch.SEPARATOR):
                if tokenized and gap:  # an empty token
                    starts[n], ends[n], flagged[n], hashes[n] = i, i, gap | (f.IN_ENTITY if depth else 0), 0
                    n += 1
                i, gap, touching = after, f.SPACED, -1
                continue
            gap |= f.IN_ENTITY if depth else 0
            if kind >= ch.LETTER:
                after, flags, word = _word(data, i, stop, lists)
                if gap & f.SPACED == 0 and after - i <= 2 and hashes[n - 1] in (ord("'"), ord("’")):
                    flags |= f.GLUED  # the "s" of "it 's"
                if flags & previous & f.NUMBER:
                    gap |= f.BOUND
            elif is_anchor(-code):
                flags, word = f.ANCHOR, code
                if ch.opens(-code) and previous & f.ANCHOR:
                    gap |= f.BOUND
                depth += 1 if ch.opens(-code) else -1
            else:
                after, flags, word = _sign(data, i, stop, lists)

            if flags & f.WORD:
                flags |= initial | (f.ENTITY if depth else 0)
                initial = 0
                if touching >= 0 and not flags & f.EMOJI:
                    flagged[touching] |= f.GLUED
                    flags |= f.GLUED
                touching = -1 if flags & f.EMOJI else n
            elif not flags:
                role = _role_of(code)
                touching = -1 if role & _PARTS else touching
                titled = (
                    code == ord(".") and previous & f.CAPITAL and ends[n - 1] - starts[n - 1] <= 3
                )  # "Dr."
                if titled and not gap & f.SPACED and after < stop and data[after] == ord(" "):
                    flagged[n - 1] |= f.GLUED
                if role & _ENDS_SENTENCE and not titled:
                    initial = f.INITIAL
                elif not role & _OPENS_QUOTE:
                    initial = 0

            if tokenized and not gap & f.SPACED and not (flags | previous) & f.ANCHOR:
                ends[n - 1] = after  # a given token stays one token
                flagged[n - 1] |= flags | f.GLUED
                touching = -1
            else:
                starts[n], ends[n], flagged[n], hashes[n] = i, after, flags | gap, word
                words[row] += flags & f.WORD
                n += 1
            seen |= flags
            i, gap, previous = after, 0, flags
        starts[n], ends[n], flagged[n], hashes[n] = stop, stop, f.END | gap, 0
        n += 1
        first[row + 1] = n
    return first, words, starts[:n], ends[:n], flagged[:n], hashes[:n], seen
