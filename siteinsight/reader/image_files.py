"""The true format and size of a downloaded image."""

import re
import struct
import warnings
from io import BytesIO
from typing import NamedTuple
from xml.parsers import expat

from PIL import Image, UnidentifiedImageError

from siteinsight.errors import SiteInsightError
from siteinsight.reader.sniffing import is_html

MAX_PIXELS = 100_000_000
_TOO_LARGE = f"the image has over {MAX_PIXELS // 1_000_000} million pixels"
_DAMAGED = "the image is truncated or damaged"
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "ICO", "BMP", "TIFF")
_SIGNATURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF.{4}WEBP|.{4}ftypavi|II\*\0|MM\0\*", re.S)
_ENDINGS = {"jpg": b"\xff\xd9", "png": b"IEND\xaeB`\x82", "gif": b"\0;"}
_SVG_LENGTH = re.compile(r"\s*([0-9]{1,9}(?:\.[0-9]+)?)(px|pt|pc|mm|cm|in|)\s*")
_PIXELS_PER_UNIT = {"pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}


class BadImage(SiteInsightError):
    """The bytes are no usable image; the message says why."""


class ImageFile(NamedTuple):
    extension: str
    width: int | None
    height: int | None


def inspect_image(body: bytes) -> ImageFile:
    if not body:
        raise BadImage("the response is empty")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _inspect_raster(body)
    except UnidentifiedImageError:
        if _SIGNATURE.match(body):
            raise BadImage(_DAMAGED) from None
        return _inspect_svg(body)
    except Image.DecompressionBombError:
        raise BadImage(_TOO_LARGE) from None
    except BadImage:
        raise
    except Exception as error:  # Pillow's decoders raise many unrelated types on bad data.
        raise BadImage(_DAMAGED) from error


def _inspect_raster(body: bytes) -> ImageFile:
    with Image.open(BytesIO(body), formats=_FORMATS) as image:
        extension = "jpg" if image.format in ("JPEG", "MPO") else str(image.format).lower()
        width, height = image.size
        if width * height > MAX_PIXELS:
            raise BadImage(_TOO_LARGE)
        if not _container_is_whole(extension, body):
            if extension == "gif":
                image.seek(getattr(image, "n_frames", 1) - 1)
            image.draft(None, (1, 1))
            image.load()
    return ImageFile(extension, width, height)


def _container_is_whole(extension: str, body: bytes) -> bool:
    if extension == "webp":
        return len(body) >= int.from_bytes(body[4:8], "little") + 8
    if extension == "avif":
        position = 0
        while position + 8 <= len(body):
            position += max(8, struct.unpack_from(">I", body, position)[0])
        return position == len(body)
    return extension in _ENDINGS and body.endswith(_ENDINGS[extension])


def _inspect_svg(body: bytes) -> ImageFile:
    roots: list[tuple[str, dict[str, str]]] = []
    # Expat loads no external entity unless asked to.
    parser = expat.ParserCreate()

    def keep_root(name: str, attributes: dict[str, str]) -> None:
        roots.append((name.rpartition(":")[2], attributes))
        parser.StartElementHandler = None

    def refuse_expansion(_name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        # Drawing programs declare short plain entities; only a bomb needs long or nested ones.
        if value and ("&" in value or len(value) > 1000):
            raise BadImage("the file declares XML entities that could expand without limit")

    parser.StartElementHandler = keep_root
    parser.EntityDeclHandler = refuse_expansion
    try:
        parser.Parse(body.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError):
        if roots and roots[0][0] == "svg":
            raise BadImage(_DAMAGED) from None
    if roots and roots[0][0] == "svg":
        return ImageFile("svg", *_svg_size(roots[0][1]))
    if is_html(None, body):
        raise BadImage("the response is an HTML page, not an image")
    raise BadImage("the response is not in a known image format")


def _svg_size(attributes: dict[str, str]) -> tuple[int | None, int | None]:
    size = _pixels(attributes.get("width", "")), _pixels(attributes.get("height", ""))
    view_box = attributes.get("viewBox", "").replace(",", " ").split()
    if None in size and len(view_box) == 4:
        return _pixels(view_box[2]), _pixels(view_box[3])
    return size


def _pixels(length: str) -> int | None:
    match = _SVG_LENGTH.fullmatch(length)
    return round(float(match[1]) * _PIXELS_PER_UNIT.get(match[2], 1)) if match else None
