"""Word lists that were costly to find, kept on disk and shared by processes."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from ..storage import cache_dir


def remembered(
    name: str, keys: Sequence[str], find: Callable[[list[str]], list[list[str]]]
) -> list[list[str]]:
    """The list for each key. `find` is asked only for those that no process has stored under `name`."""
    path = cache_dir("neighbours") / f"{name}.sqlite"
    # Keys go in as JSON, which has room for the lone surrogates and NULs that SQLite has not.
    codes = {key: json.dumps(key) for key in keys}
    query = "SELECT key, words, crc FROM memo WHERE key IN (SELECT value FROM json_each(?))"
    rows = _execute(path, query, json.dumps(list(codes.values())))
    sound = {code: words for code, words, crc in rows if crc == _crc(code, words)}
    known = dict(zip(sound, json.loads(f"[{','.join(sound.values())}]"), strict=True))
    if missing := [key for key, code in codes.items() if code not in known]:
        found = dict(zip((codes[key] for key in missing), find(missing), strict=True))
        texts = {code: json.dumps(words) for code, words in found.items()}
        _execute(
            path,
            "REPLACE INTO memo SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
            " json_extract(value, '$[2]') FROM json_each(?)",
            json.dumps([(code, words, _crc(code, words)) for code, words in texts.items()]),
        )
        known |= found
    return [known[codes[key]] for key in keys]


def _crc(code: str, words: str) -> int:
    return zlib.crc32(f"{code}{words}".encode())


def _execute(path: Path, statement: str, argument: str) -> list[tuple[str, str, int]]:
    """Run one transaction. The cache only saves time, so no fault in it may stop the work."""
    try:
        # A connection lasts for one call, since it must not cross a fork.
        with closing(sqlite3.connect(path, timeout=10, isolation_level=None)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS memo (key PRIMARY KEY, words, crc) WITHOUT ROWID")
            return database.execute(statement, [argument]).fetchall()
    except sqlite3.DatabaseError as error:
        damaged = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR
        if error.sqlite_errorcode & 0xFF in damaged:
            path.unlink(missing_ok=True)
        return []
