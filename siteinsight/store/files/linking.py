"""Files that crawls share. One may be linked into `history/`, so none is ever written in place."""

import os
from contextlib import suppress
from pathlib import Path


def put_file(path: Path, body: bytes, same_as: Path | None = None) -> None:
    """A hard link to `same_as`, which has these bytes, or where none can be made, a new file."""
    try:
        _create(path, body, same_as)
    except FileExistsError:
        path.unlink()
        _create(path, body, same_as)


def _create(path: Path, body: bytes, same_as: Path | None) -> None:
    if same_as:
        with suppress(OSError):
            os.link(same_as, path)
            return
    with path.open("xb") as file:
        file.write(body)
