"""Columns that an annotation tool derives from the text: a table of its tokens, and its hash."""

from itertools import pairwise
from typing import Any

import mmh3
import numpy as np
import pyarrow as pa
import regex

from ..engine.compiled import Array
from .fields import TextField
from .nested import column
from .spans import Spans, put_at

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
WORD = regex.compile(rf"(?V1)[[\w\p{{M}}\u200c\u200d]--[{_UNSPACED}]]+|(?!\s)\X")
_CHUNK = regex.compile(r"\S+")

Token = dict[str, Any]


def follow_token_table(
    field: TextField,
    table: pa.Table,
    out: dict[str, pa.Array],
    texts: list[str | None],
    placed: list[tuple[Spans, Array]],
) -> None:
    """Put into `out` the tokens of those `texts` that are not None, and the token numbers of the moved spans."""
    assert field.token_table
    old, edges = column(table, field.token_table), [set[int]() for _ in texts]
    for row, start, end in np.column_stack(Spans.joined([spans for spans, _ in placed])).tolist():
        edges[row] |= {start, end}
    rows = [
        _tokens(text, tokens, cuts) if text is not None and tokens else tokens
        for text, tokens, cuts in zip(texts, old.to_pylist(), edges, strict=True)
    ]
    out[field.token_table] = pa.array(rows, old.type)
    for span, (spans, given) in zip(field.spans, placed, strict=True):
        firsts, lasts = [], []
        for row, start, end in np.column_stack(spans).tolist():
            tokens = (texts[row] is not None and rows[row]) or []
            inside = [n for n, token in enumerate(tokens) if start < token["end"] and token["start"] < end]
            firsts.append(min(inside, default=None))
            lasts.append(max(inside, default=None))
        for paths, numbers in (span.first_tokens, firsts), (span.last_tokens, lasts):
            for path in paths if numbers else ():
                put_at(table, out, path, pa.array(numbers, pa.int64()), given)


def _tokens(text: str, old: list[Token], edges: set[int]) -> list[Token]:
    """Words that the row had before are split as they were, and no token crosses the edge of a span."""
    splits: dict[str, list[int]] = {}
    word, cuts = "", [0]
    for token, following in zip(old, [*old[1:], None], strict=True):
        word += token["text"].strip()
        cuts.append(len(word))
        if not following or following["start"] > token["end"] or following["text"].isspace():
            splits[word], word, cuts = cuts, "", [0]
    known, tokens = {token["text"]: token for token in old}, list[Token]()
    for chunk in _CHUNK.finditer(text):
        within = splits.get(chunk[0]) or [0, *(piece.end() for piece in WORD.finditer(chunk[0]))]
        places = {chunk.start() + cut for cut in within} | edges.intersection(range(*chunk.span()))
        for start, end in pairwise(sorted(places)):
            own = {"text": text[start:end], "start": start, "end": end, "id": len(tokens)}
            tokens.append(known.get(text[start:end], {}) | own | {"ws": text[end : end + 1].isspace()})
    return tokens


def rehashed(hashes: pa.Array, texts: pa.Array) -> pa.Array:
    """New hashes for those `texts` that are not null, or the tool would skip each copy as a duplicate."""
    pairs = zip(hashes.to_pylist(), texts.to_pylist(), strict=True)
    numbers = [old if text is None else mmh3.hash(f"{old} {text}") for old, text in pairs]
    return pa.array(numbers, hashes.type) if pa.types.is_integer(hashes.type) else hashes
