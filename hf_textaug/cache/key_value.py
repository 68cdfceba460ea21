"""Small results that were costly to find, kept on disk and shared by processes."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ..storage import cache_dir

BUSY_SECONDS = 10.0
_TABLE = "CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key UNIQUE, value, checksum)"
_DAMAGED = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR


class KeyValueCache:
    """Bytes by key, in the SQLite file `name` under `cache_dir(kind)`.

    A cache only saves time, so no fault in it stops the work: where it is damaged, full or busy, a read
    is a miss and a write is dropped.
    """

    def __init__(self, kind: str, name: str) -> None:
        self._kind, self._name = kind, name
        self._last_read = 0
        self._written: set[str] = set()

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The values of those keys that have one."""
        wanted = {_hashed(key): key for key in keys}
        query = "SELECT * FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        rows = self._execute(query, [[json.dumps(list(wanted))]])
        return {wanted[key]: value for key, value in _intact(rows).items() if key in wanted}

    def put(self, values: Mapping[str, bytes]) -> None:
        hashed = {_hashed(key): value for key, value in values.items()}
        self._written.update(hashed)
        rows = [(key, value, _checksum(key, value)) for key, value in hashed.items()]
        self._execute("REPLACE INTO entries VALUES (NULL, ?, ?, ?)", rows)

    def get_or_compute(
        self, keys: Sequence[str], compute: Callable[[list[str]], Iterable[bytes]], chunk_size: int
    ) -> dict[str, bytes]:
        """The value of every key. Missing ones are stored a chunk at a time, so that an interruption loses little."""
        values = self.get(keys)
        missing = [key for key in dict.fromkeys(keys) if key not in values]
        for start in range(0, len(missing), chunk_size):
            chunk = missing[start : start + chunk_size]
            computed = dict(zip(chunk, compute(chunk), strict=True))
            self.put(computed)
            values |= computed
        return values

    def new_values(self) -> list[bytes]:
        """The values that others have stored since the last call; all of them on the first."""
        rows = self._execute("SELECT * FROM entries WHERE id > ? ORDER BY id", [[self._last_read]])
        if rows:
            self._last_read = rows[-1][0]
        return [value for key, value in _intact(rows).items() if key not in self._written]

    def _execute(self, statement: str, parameters: Sequence[Sequence[Any]]) -> list[Any]:
        """Run `statement` with each of `parameters`, in one transaction."""
        try:
            path = cache_dir(self._kind) / f"{self._name}.sqlite"
        except OSError:
            return []
        try:
            # A connection lasts for one call, since it must not cross a fork.
            with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as database, database:
                database.text_factory = lambda raw: raw.decode(errors="replace")
                database.execute("PRAGMA synchronous = OFF")  # every entry has a checksum
                database.execute(_TABLE)
                if len(parameters) == 1:
                    return database.execute(statement, parameters[0]).fetchall()
                database.executemany(statement, parameters)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in _DAMAGED:
                self._discard(path)
        except UnicodeDecodeError:  # SQLite's message quotes a damaged table definition
            self._discard(path)
        return []

    def _discard(self, path: Path) -> None:
        self._last_read = 0
        with suppress(OSError):
            path.unlink()


def _hashed(key: str) -> str:
    """A key may be long, or hold the NULs and lone surrogates that SQLite's text cannot."""
    return blake2b(key.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _intact(rows: list[Any]) -> dict[str, bytes]:
    return {
        key: value
        for _, key, value, checksum in rows
        if isinstance(key, str) and isinstance(value, bytes) and checksum == _checksum(key, value)
    }
