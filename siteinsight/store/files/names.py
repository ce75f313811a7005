"""Names for pages' folders and images' files: readable, and valid on Linux, macOS and Windows."""

import hashlib
import re
import unicodedata
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote

from pathvalidate import sanitize_filename

# These leave room for the output folder within the 260 characters of a Windows path.
_FOLDER_BYTES = 100
_IMAGE_BYTES = 60
_MIRRORED_BYTES = 160
_PAGE_EXTENSION = re.compile(r"(?<=.)\.(?:x?html?|php|aspx?|jsp)$", re.IGNORECASE)
_PLAIN = re.compile(r"[A-Za-z0-9_=-][A-Za-z0-9_.=-]*[A-Za-z0-9_=-]")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_OTHER_SPELLINGS = {"jpg": ("jpeg",), "tiff": ("tif",)}


def folder_names(url: str) -> tuple[str, str]:
    """A page's folder name, and the one for when that is taken. They are equal if it was cut."""
    address = unquote(url.partition("://")[2].rstrip("/"))
    whole = _portable(address)
    name = _cut(whole, _FOLDER_BYTES)
    hashed = f"{name}-{url_hash(url)[:8]}"
    return (name if name == whole else hashed), hashed


def mirrored_names(url: str, home: str) -> tuple[str, str]:
    """Like `folder_names`, but a path with the URL's own folders, for a file's extension to follow.

    A page that is not under `home` is in a folder named after its host.
    """
    address = url[len(home) :] if home and url.startswith(home) else url.partition("://")[2]
    path, _, query = address.replace("/#/", "/").removeprefix("#/").partition("?")
    *folders, name = map(unquote, path.split("/"))
    name = _PAGE_EXTENSION.sub("", name) or "index"
    parts = [*filter(None, folders), f"{name}_{unquote(query)}" if query else name]
    safe = [_portable(part) or "_" for part in parts]
    # So that no folder can have the name of a file that is written beside it.
    safe[:-1] = [f"{x}_" if x.lower().endswith((".md", ".txt")) else x for x in safe[:-1]]
    whole = "/".join(safe)
    cut = _cut(whole, _MIRRORED_BYTES)
    hashed = f"{cut}-{url_hash(url)[:8]}"
    return (cut if cut == whole else hashed), hashed


def image_name(url: str, extension: str, taken: set[str]) -> str:
    """The file's own name with its true extension, numbered if need be. Adds it to `taken`."""
    stem, spelling = _stem_and_extension(url)
    if spelling in _OTHER_SPELLINGS.get(extension, ()):
        extension = spelling
    return _unused(stem, f".{extension}", taken)


def chosen_image_name(path: str, taken: set[str]) -> str:
    """The path that a user's `file_path` gave, made safe and numbered if need be."""
    *folders, name = (_cut(_portable(part), _FOLDER_BYTES) or "_" for part in path.split("/"))
    suffix = PurePosixPath(name).suffix
    return _unused("/".join([*folders, name.removesuffix(suffix)]), suffix, taken)


def collision_key(name: str) -> str:
    """Equal for names that Windows or macOS would take for one."""
    return unicodedata.normalize("NFD", name.upper()).casefold()


def url_hash(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:32]


@lru_cache(maxsize=256)  # A theme's images are on every page.
def _stem_and_extension(url: str) -> tuple[str, str]:
    path = PurePosixPath(unquote(url.partition("?")[0].rpartition("/")[2]).replace("/", "_"))
    return _cut(_portable(path.stem), _IMAGE_BYTES) or "image", path.suffix[1:].lower()


def _unused(stem: str, suffix: str, taken: set[str]) -> str:
    name, number = f"{stem}{suffix}", len(taken)
    while collision_key(name) in taken:
        number += 1
        name = f"{stem}-{number}{suffix}"
    taken.add(collision_key(name))
    return name


def _portable(text: str) -> str:
    text = text.replace("/", "_").replace(":", "_")
    if not _PLAIN.fullmatch(text):
        visible = "".join(c if c.isprintable() and c not in " #%&" else "_" for c in text)
        text = sanitize_filename(visible, "_", max_len=255).strip(".")
    return f"_{text}" if _DEVICE.match(text) else text


def _cut(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore").rstrip(".")
