"""Which columns hold the text."""

from dataclasses import replace

import pyarrow as pa

from ...errors import TextAugError
from ..fields import Chat, Quote, TextField
from ..nested import is_list, is_text, leaves
from . import names
from .columns import Columns
from .spans import span_columns, token_table
from .token_columns import is_per_token_name, token_columns


def text_fields(columns: Columns) -> tuple[TextField, ...]:
    texts = _declared(columns) or _found(columns)
    tokenized = [name for name in texts if _is_list_of_strings(columns.types[name])]
    spans = span_columns(columns, texts, tokenized)
    taken = {*texts, *(path[0] for found in spans.values() for span in found for path in span.paths)}
    lists = [name for name in columns.lists if name not in taken]
    # An edited question might ask for another answer than the one that is marked.
    answered = [name for name in texts if any(span.answer for span in spans[name])]
    edited = answered if answered and not columns.roles.text else texts
    fields = []
    for name in texts:
        if name in tokenized:
            own = [other for other in lists if columns.owner(other, tokenized) == name]
            joined = names.first_named(names.JOINED, set(columns.strings) - set(texts))
            per_token = token_columns(columns, name, own)
            joined = joined if len(texts) == 1 else None
            fields.append(TextField(name, True, spans=spans[name], token_columns=per_token, joined=joined))
        elif is_text(columns.types[name]) or _key(columns, name):
            field = TextField(name, edited=name in edited, spans=spans[name], key=_key(columns, name))
            if len(texts) == 1:
                hashes = tuple(own for own in names.HASHES if own in columns.types)
                field = replace(field, token_table=token_table(columns), hashes=hashes)
            fields.append(field)
        elif (chat := _chat(columns, name)) and not spans[name]:
            fields.append(TextField(name, chat=chat))
        else:
            raise TextAugError(
                f"The column {name!r} holds {columns.types[name]}, not text. Name the text column "
                "with .on(text=...) or --text, or cast this one to strings."
            )
    return tuple(fields)


def quotes(columns: Columns, taken: set[str]) -> tuple[Quote, ...]:
    found = []
    for name, kind in columns.types.items():
        if name not in taken and (match := names.QUOTES.fullmatch(name)):
            for path, leaf, _ in leaves(kind, (name,)):
                if is_text(leaf) and path[1:] in ((), ("text",), ("name",), ("word",)):
                    found.append(Quote(path, answer=bool(match["answer"])))
    return tuple(found)


def _is_list_of_strings(kind: pa.DataType) -> bool:
    return is_list(kind) and is_text(kind.value_type)


def _declared(columns: Columns) -> list[str]:
    roles = columns.roles
    declared = [roles.tokens] if roles.tokens else list(dict.fromkeys(roles.text))
    for name in declared:
        if name not in columns.types:
            raise TextAugError(f"The column {name!r} cannot be both the text and passed through.")
    return declared


def _found(columns: Columns) -> list[str]:
    roles = columns.roles
    token_lists = [name for name, kind in columns.types.items() if _is_list_of_strings(kind)]
    tokens = names.first_named(names.TOKENS, token_lists)
    if tokens and _tokens_lead(columns, tokens):
        return [tokens]
    candidates = [name for name in columns.strings + token_lists if name not in (roles.label, roles.id)]
    spelled = {name.strip().lower(): name for name in candidates}
    for first, second in names.PAIRS:
        if first in spelled and second in spelled:
            return [spelled[first], spelled[second]]
    named = names.first_named(names.TEXTS, [name for name in columns.types if name not in names.TOKENS])
    chats = [name for name in columns.types if _chat(columns, name)]
    messages = names.first_named(["messages"], [name for name in columns.types if columns.keys(name)])
    if messages and named not in ("text", "sentence"):
        return [messages]
    if name := named or tokens or ("data" if _key(columns, "data") else None):
        return [name]
    label = roles.label or names.first_named(names.LABELS, columns.strings)
    others = chats or [name for name in columns.strings if name not in (label, roles.id)]
    if len(others) == 1:
        return others
    raise TextAugError(
        f"Cannot tell which column holds the text: {', '.join(map(repr, columns.types)) or 'there are none'}. "
        "Name it with .on(text=...) or --text: a pair as first,second, and a key within a column as data.title."
    )


def _tokens_lead(columns: Columns, tokens: str) -> bool:
    """Whether the tokens come before a sentence beside them, which is then written from them."""
    roles = columns.roles
    if roles.tags or roles.per_token or columns.types.keys() & {"subj_start", "h"}:
        return True
    if any(is_per_token_name(name) or names.USUALLY_PER_TOKEN.fullmatch(name) for name in columns.lists):
        return True
    # `words` may be keywords. And spans beside a sentence count its characters.
    sentence = names.first_named(names.TEXTS, columns.strings)
    return tokens not in ("word", "words") and not (
        sentence and span_columns(columns, [sentence], [])[sentence]
    )


def _key(columns: Columns, name: str) -> str | None:
    """Where the text is in a column of objects, such as Label Studio's `data`."""
    strings = [key for key, (kind, depth) in columns.keys(name).items() if is_text(kind) and not depth]
    if columns.key in strings:
        return columns.key
    return strings[0] if len(strings) == 1 else names.first_named((*names.TEXTS, *names.JOINED), strings)


def _chat(columns: Columns, name: str) -> Chat | None:
    keys = columns.keys(name)
    for content, speaker, users in names.MESSAGES:
        if all(key in keys and is_text(keys[key][0]) and keys[key][1] == 1 for key in (content, speaker)):
            return Chat(content, speaker, columns.roles.turns or users)
    return None
