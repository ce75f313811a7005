"""Pages' folders on disk: writing one whole, and telling ours from what the user put there."""

import errno
import itertools
import os
import re
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from siteinsight.atomic import replacing
from siteinsight.items import PAGE_TYPES, Image, PageItem
from siteinsight.store.files.names import collision_key, folder_names
from siteinsight.store.json_text import as_json

CONTENT_FILE = "content.json"
# Ours alone, and removed when a crawl can no longer be resumed.
WORK_FOLDER = ".siteinsight-work"
# A `content.json` from elsewhere must not be able to name files outside its folder.
_IN_IMAGES = re.compile(r"images(/(?!\.\.(/|$))[^/\\:]+)+")


class PageFolder(NamedTuple):
    path: str
    key: str


class PageFolders:
    def __init__(self, root: Path, db: sqlite3.Connection) -> None:
        self._root = root
        self._db = db
        self._draft = f"{root}/{WORK_FOLDER}/page"
        self.image_pool = root / WORK_FOLDER / "images"
        shutil.rmtree(self._draft, ignore_errors=True)
        self.image_pool.mkdir(parents=True, exist_ok=True)

    def write(self, item: PageItem, content: bytes, images: Mapping[str, str]) -> PageFolder:
        """Make the folder appear at once and whole. `images` maps its paths to pool files."""
        draft = self._draft
        os.mkdir(draft)
        try:
            for subfolder in sorted(_subfolders(images)):
                with suppress(FileExistsError):  # Under another letter case.
                    os.mkdir(f"{draft}/{subfolder}")
            for path, file in images.items():
                _link_or_copy(f"{self.image_pool}/{file}", f"{draft}/{path}")
            with open(f"{draft}/{CONTENT_FILE}", "wb") as out:
                out.write(content)
            folder = self._free_folder(item)
            try:
                os.rename(draft, f"{self._root}/{folder.path}")
            except FileNotFoundError:
                (self._root / item.type).mkdir(exist_ok=True)
                os.rename(draft, f"{self._root}/{folder.path}")
        except BaseException:
            shutil.rmtree(self._draft, ignore_errors=True)
            raise
        return folder

    def remove_unrecorded(self) -> None:
        """Remove the folders written in the last moments before a kill."""
        recorded = {folder for (folder,) in self._db.execute("SELECT folder FROM page")}
        for folder in candidate_folders(self._root):
            if folder.relative_to(self._root).as_posix() not in recorded:
                remove_page(folder)

    def remove_remains(self, folder: str) -> None:
        """Clear a recorded folder whose `content.json` is empty or gone."""
        (self._root / folder / CONTENT_FILE).unlink(missing_ok=True)
        _remove_if_empty(self._root / folder, ["images/"])

    def _free_folder(self, item: PageItem) -> PageFolder:
        plain, hashed = (f"{item.type}/{name}" for name in folder_names(item.url))
        key = collision_key(plain)
        collides = self._db.execute("SELECT 1 FROM page WHERE folder_key = ?", (key,)).fetchone()
        numbered = (f"{hashed}-{number}" for number in itertools.count(2))
        paths = itertools.chain([hashed] if collides else [plain, hashed], numbered)
        free = (path for path in paths if not os.access(f"{self._root}/{path}", os.F_OK))
        return PageFolder(next(free), key)


def settle_collisions(db: sqlite3.Connection, root: Path) -> None:
    """Give the hash to the first of colliding pages too, so no name depends on arrival."""
    colliding = db.execute(
        "SELECT url_id, url, type, folder FROM page JOIN url ON id = url_id WHERE folder_key IN"
        " (SELECT folder_key FROM page GROUP BY folder_key HAVING count(*) > 1)"
    )
    for url_id, url, page_type, folder in colliding.fetchall():
        plain, hashed = (f"{page_type}/{name}" for name in folder_names(url))
        if folder != plain or plain == hashed:
            continue
        move_page(root / plain, root / hashed)
        db.execute("UPDATE page SET folder = ? WHERE url_id = ?", (hashed, url_id))


def content_json(content: PageItem | Mapping[str, object]) -> bytes:
    """With any fields that a pipeline has added."""
    return as_json(dict(content), orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def image_paths(images: Iterable[Image]) -> Iterator[str]:
    """The files that these entries name in their page's folder."""
    for image in images:
        if "path" in image:
            yield image["path"]
        yield from image.get("thumbs", {}).values()


def candidate_folders(root: Path) -> Iterator[Path]:
    for page_type in PAGE_TYPES:
        if (root / page_type).is_dir():
            yield from list((root / page_type).iterdir())


def move_page(folder: Path, destination: Path) -> None:
    names = _our_files(folder)
    if names and _moved_whole(folder, destination, names):
        return
    for name in names:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            (folder / name).replace(destination / name)
    if names:
        _remove_if_empty(folder, names)


def remove_page(folder: Path) -> None:
    names = _our_files(folder)
    for name in names:
        (folder / name).unlink(missing_ok=True)
    if names:
        _remove_if_empty(folder, names)


def _moved_whole(folder: Path, destination: Path, names: list[str]) -> bool:
    """In one step, if nothing in it is the user's."""
    with suppress(OSError):
        if not folder.is_symlink() and set(_entries(str(folder))) <= {*names, *_subfolders(names)}:
            destination.parent.mkdir(parents=True, exist_ok=True)
            folder.rename(destination)
            with suppress(OSError):
                folder.parent.rmdir()
            return True
    return False


def _entries(folder: str, prefix: str = "") -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            yield prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path, f"{prefix}{entry.name}/")


def _remove_if_empty(folder: Path, names: Iterable[str]) -> None:
    """The subfolders that held these files, then the page's folder, then its type's."""
    deepest_first = (folder / name for name in sorted(_subfolders(names), reverse=True))
    for emptied in (*deepest_first, folder, folder.parent):
        with suppress(OSError):
            emptied.rmdir()


def _subfolders(names: Iterable[str]) -> set[str]:
    """All that lead to these files."""
    parents = {name.rpartition("/")[0] for name in names} - {""}
    return parents and parents | _subfolders(parents)


def _our_files(folder: Path) -> list[str]:
    """What we wrote here, `content.json` last: while it stays, broken-off work can be redone."""
    try:
        content = orjson.loads((folder / CONTENT_FILE).read_bytes())
        plain, hashed = folder_names(content["url"])
        if "format_version" not in content or not (
            folder.name == plain or folder.name.startswith(hashed)
        ):
            return []
        images = list(filter(_IN_IMAGES.fullmatch, image_paths(content["images"])))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []
    return [*images, CONTENT_FILE]


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno == errno.EMLINK:
            # The file has all the links it can take; a fresh copy serves the next pages.
            with replacing(Path(source)) as draft:
                shutil.copyfile(source, draft)
        shutil.copyfile(source, target)
