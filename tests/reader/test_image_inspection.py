from io import BytesIO

import pytest
from PIL import Image

from siteinsight.reader.image_files import BadImage, inspect_image


def encoded(image, image_format):
    buffer = BytesIO()
    image.save(buffer, image_format)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["jpg", "png", "gif", "webp", "avif", "ico", "bmp", "tiff"])
def test_whole_and_truncated(name):
    body = encoded(Image.radial_gradient("L").convert("RGB"), name.replace("jpg", "jpeg"))
    assert inspect_image(body) == (name, 256, 256)
    assert inspect_image(body + b"\n") == (name, 256, 256)
    with pytest.raises(BadImage, match="truncated"):
        inspect_image(body[: len(body) * 3 // 4])


def test_svg_sizes():
    assert inspect_image(b'<svg width="1in" height="20px"/>') == ("svg", 96, 20)
    assert inspect_image(b'<svg width="100%" viewBox="0 0 30 40"/>') == ("svg", 30, 40)
    assert inspect_image(b'\n<?xml version="1.0"?><svg/>') == ("svg", None, None)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "empty"),
        (b"<!doctype html><svg></svg>", "HTML"),
        (b"P1 1 1 0", "known image format"),
        (b"<svg><g>", "truncated"),
        (b'<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><svg>&b;</svg>', "entities"),
    ],
)
def test_bad_images(body, reason):
    with pytest.raises(BadImage, match=reason):
        inspect_image(body)


@pytest.mark.parametrize("side", [10_001, 40_000])
def test_too_many_pixels(side):
    body = bytearray(encoded(Image.new("L", (1, 1)), "bmp"))
    body[18:26] = side.to_bytes(4, "little") * 2
    with pytest.raises(BadImage, match="100 million"):
        inspect_image(bytes(body))
