"""What a crawl leaves for the next one: compressed entries, appended to one file.

`crawl.db` has only their places, and so stays small. Each entry carries its key and a checksum,
so a file that is cut short, damaged or another crawl's costs only the work that it would save.
"""

import hashlib
import os
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import orjson

from siteinsight.store.files.written_files import claim_output

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CACHE_FILE = ".siteinsight-cache"
_KEY_BYTES = 16
_PACKING: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: True,
}
# Making one costs more than packing a small entry. A large one would keep other threads waiting.
_SHARED_PACKER = zstd.ZstdCompressor(options=_PACKING)
LARGE_ENTRY = 128 * 1024


def cache_key(*parts: object) -> bytes:
    return hashlib.blake2b(orjson.dumps(parts, default=list), digest_size=_KEY_BYTES).digest()


def pack_entry(key: bytes, value: bytes) -> bytes:
    packer = _SHARED_PACKER if len(value) < LARGE_ENTRY else zstd.ZstdCompressor(options=_PACKING)
    return key + packer.compress(value, zstd.ZstdCompressor.FLUSH_FRAME)


def unpack_entry(entry: bytes) -> bytes | None:
    """None if it is damaged."""
    with suppress(zstd.ZstdError):
        return zstd.decompress(memoryview(entry)[_KEY_BYTES:]) or None
    return None


def find_entry(db: sqlite3.Connection, file: BinaryIO, key: bytes) -> bytes | None:
    """Still packed."""
    for start, size in db.execute("SELECT start, size FROM cache_entry WHERE key = ?", (key,)):
        file.seek(start)
        if (entry := file.read(size)).startswith(key):
            return entry
    return None


def is_listed(db: sqlite3.Connection, key: bytes) -> bool:
    return db.execute("SELECT 1 FROM cache_entry WHERE key = ?", (key,)).fetchone() is not None


class CacheWriter:
    def __init__(self, root: Path, db: sqlite3.Connection) -> None:
        self._path, self._db = root / CACHE_FILE, db
        self._file: BinaryIO | None = None

    def add(self, entry: bytes) -> None:
        """Unbuffered, so that no commit comes before the bytes."""
        file = self._file = self._file or self._open()
        start = file.seek(0, os.SEEK_END)
        row = entry[:_KEY_BYTES], start, file.write(entry)
        self._db.execute("REPLACE INTO cache_entry VALUES (?, ?, ?)", row)

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _open(self) -> BinaryIO:
        if claim_output(self._db, CACHE_FILE):
            self._path.unlink(missing_ok=True)  # Left by a kill before the claim was committed.
        return self._path.open("ab", buffering=0)
