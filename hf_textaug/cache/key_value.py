"""Word lists that were costly to find, kept on disk and shared by processes."""

import json
import zlib
from collections.abc import Callable, Sequence

from ..storage import cache_dir, transact

_MEMO = "memo (key PRIMARY KEY, words, crc) WITHOUT ROWID"
_JOURNAL = "journal (id INTEGER PRIMARY KEY, record, crc)"


def remembered(
    name: str, keys: Sequence[str], find: Callable[[list[str]], list[list[str]]]
) -> list[list[str]]:
    """The list for each key. `find` is asked only for those that no process has stored under `name`."""
    path = cache_dir("neighbours") / f"{name}.sqlite"
    # Keys go in as JSON, which has room for the lone surrogates and NULs that SQLite has not.
    codes = {key: json.dumps(key) for key in keys}
    query = "SELECT key, words, crc FROM memo WHERE key IN (SELECT value FROM json_each(?))"
    rows = transact(path, _MEMO, query, [json.dumps(list(codes.values()))])
    sound = {code: words for code, words, crc in rows if crc == _crc(code, words)}
    known = dict(zip(sound, json.loads(f"[{','.join(sound.values())}]"), strict=True))
    if missing := [key for key, code in codes.items() if code not in known]:
        found = dict(zip((codes[key] for key in missing), find(missing), strict=True))
        texts = {code: json.dumps(words) for code, words in found.items()}
        transact(
            path,
            _MEMO,
            "REPLACE INTO memo SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
            " json_extract(value, '$[2]') FROM json_each(?)",
            [json.dumps([(code, words, _crc(code, words)) for code, words in texts.items()])],
        )
        known |= found
    return [known[codes[key]] for key in keys]


class Journal:
    """Records of a few byte strings, which any process may add to. A later one reads them all in one go."""

    def __init__(self, name: str) -> None:
        self._name, self._last, self._own = f"{name}.sqlite", 0, set[int]()

    def news(self) -> list[tuple[bytes, ...]]:
        """The records that others have added since the last call."""
        query = "SELECT id, record, crc FROM journal WHERE id > ? ORDER BY id"
        rows = transact(cache_dir("neighbours") / self._name, _JOURNAL, query, [self._last])
        self._last = rows[-1][0] if rows else self._last
        sound = (record for _, record, crc in rows if isinstance(record, bytes) and crc == zlib.crc32(record))
        return [_unpacked(record) for record in sound if zlib.crc32(record) not in self._own]

    def append(self, record: tuple[bytes, ...]) -> None:
        packed = b"".join(len(part).to_bytes(8) + part for part in record)
        self._own.add(crc := zlib.crc32(packed))
        statement = "INSERT INTO journal VALUES (NULL, ?, ?)"
        transact(cache_dir("neighbours") / self._name, _JOURNAL, statement, (packed, crc))


def _unpacked(packed: bytes) -> tuple[bytes, ...]:
    parts, start = [], 0
    while start < len(packed):
        end = start + 8 + int.from_bytes(packed[start : start + 8])
        parts.append(packed[start + 8 : end])
        start = end
    return tuple(parts)


def _crc(code: str, words: str) -> int:
    return zlib.crc32(f"{code}{words}".encode())
