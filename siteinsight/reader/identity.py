"""Digests of all that decides how a page is read, apart from the page and the options."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

_INSTALLED = (".dist-info", ".egg-info")


@cache
def code_digest() -> str:
    """Of the version, the reader's code and models, and the package's modules that it may use."""
    package = files("siteinsight")
    digest = hashlib.sha1(sys.modules["siteinsight"].__version__.encode())
    modules = [file for file in _in_order(package) if file.name.endswith(".py")]
    for file in (*modules, *_files_in(package / "reader")):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()


@cache
def reader_identity() -> str:
    """Of those, Python and the installed libraries."""
    return hashlib.sha1(ascii([code_digest(), sys.version, _libraries()]).encode()).hexdigest()


def _libraries() -> list[str]:
    """All of them, by their folders' names, which hold the versions.

    A list of those that matter would go stale, and `importlib.metadata` takes far longer.
    """
    names: set[str] = set()
    for folder in sys.path:
        with suppress(OSError):
            names.update(path.name for path in Path(folder).iterdir() if path.suffix in _INSTALLED)
    return sorted(names)


def _files_in(folder: Traversable) -> Iterator[Traversable]:
    for child in _in_order(folder):
        if child.is_file():
            yield child
        elif child.name != "__pycache__":
            yield from _files_in(child)


def _in_order(folder: Traversable) -> list[Traversable]:
    return sorted(folder.iterdir(), key=lambda child: child.name)
