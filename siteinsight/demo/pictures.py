"""Draws the sample site's pictures, so that the package carries no image files."""

import io
import random
from functools import cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageOps

WIDTH, HEIGHT = 640, 480
TABLE_EDGE, POT_BASE = 330, 400
CLAY = "#c9a27e"
WALLS = ("#e9dfd0", "#dfe3d8", "#e8d9d2", "#d9dfe3", "#ece5d8")
TABLES = ("#b9976f", "#a8845f", "#c8b397", "#8f7a66")
GLAZES = {
    "moss": "#667f55",
    "tide": "#41748c",
    "oat": "#eadfc8",
    "ember": "#b85a38",
    "slate": "#4b535e",
    "honey": "#d9a441",
}
# A shape's height, and its radius at even steps from rim to foot, in pixels.
SHAPES = {
    "mug": (190, (84, 82, 84, 85, 82, 72)),
    "beaker": (200, (82, 76, 72, 68, 64, 56)),
    "bowl": (150, (170, 165, 152, 130, 96, 60)),
    "dish": (80, (210, 198, 180, 156, 128, 100)),
    "vase": (310, (52, 38, 70, 108, 112, 92, 58)),
    "bottle": (330, (26, 20, 26, 72, 88, 82, 62)),
    "jar": (260, (66, 112, 134, 132, 108, 62)),
    "planter": (220, (134, 128, 120, 111, 101, 88)),
}


def draw_still_life(pots: str, seed: str) -> bytes:
    """A JPEG of pots on a table. `pots` names a glaze and a shape each: "moss mug, oat bowl"."""
    chance = random.Random(seed)
    scene = Image.new("RGB", (WIDTH, HEIGHT))
    scene.paste(_gradient(chance.choice(WALLS), TABLE_EDGE))
    scene.paste(_gradient(chance.choice(TABLES), HEIGHT - TABLE_EDGE), (0, TABLE_EDGE))
    cutouts = [_draw_pot(*pot.split()) for pot in pots.split(",")]
    total_width = sum(cutout.width for cutout in cutouts)
    scale = min(1.0, 0.8 * WIDTH / total_width)
    gap = 18
    left = round(WIDTH - scale * total_width - gap * (len(cutouts) - 1)) // 2
    for cutout in cutouts:
        pot = ImageOps.scale(cutout, scale)
        base = POT_BASE + chance.randint(-12, 16)
        _cast_shadow(scene, left + pot.width // 2, base, pot.width)
        scene.paste(pot, (left, base - pot.height), pot)
        left += pot.width + gap
    buffer = io.BytesIO()
    scene.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def _gradient(colour: str, height: int) -> Image.Image:
    light = ImageColor.getrgb(colour)
    dark = tuple(round(channel * 0.86) for channel in light)
    ends = Image.frombytes("RGB", (1, 2), bytes([*light, *dark]))
    return ends.resize((WIDTH, height), Image.Resampling.BILINEAR)


def _cast_shadow(scene: Image.Image, x: int, y: int, width: int) -> None:
    shadow = Image.new("L", (width + 120, 100))
    ImageDraw.Draw(shadow).ellipse((60 + width // 8, 32, width + 80, 62), fill=150)
    blurred = shadow.filter(ImageFilter.GaussianBlur(10))
    scene.paste("#2e2015", (x - shadow.width // 2, y - 54), blurred)


@cache
def _draw_pot(glaze: str, shape: str) -> Image.Image:
    """A pot on a clear ground, shaded as a solid of revolution lit from the left."""
    height, radii = SHAPES[shape]
    down = np.linspace(0, 1, height)[:, None]
    profile = np.polyfit(np.linspace(0, 1, len(radii)), radii, len(radii) - 1)
    radius = np.polyval(profile, down)
    middle = int(radius.max()) + 2
    x = np.arange(-middle, middle)[None, :]
    across = np.clip(x / radius, -1, 1)
    facing = np.sqrt(1 - across**2)

    glaze_line = 0.84 + 0.03 * facing + 0.012 * np.sin(7 * across)
    glazed = np.clip((glaze_line - down) * height, 0, 1)[..., None]
    colour = glazed * ImageColor.getrgb(GLAZES[glaze]) + (1 - glazed) * ImageColor.getrgb(CLAY)
    throwing_rings = 0.012 * np.sin((down * height - 8 * facing) / 2.6)
    light = 0.66 + 0.36 * facing - 0.2 * across - 0.12 * down + throwing_rings
    gloss = 46 * np.exp(-(((across + 0.45) / 0.13) ** 2)) * np.sin(np.pi * down)
    shaded = colour * light[..., None] + gloss[..., None] * glazed
    coverage = np.clip(radius - abs(x), 0, 1) * np.clip((1 - down) * height - 7 * across**2, 0, 1)
    body = Image.fromarray(np.dstack([shaded, 255 * coverage]).clip(0, 255).astype(np.uint8))

    rim = radii[0]
    lip = rim // 7
    pot = Image.new("RGBA", (body.width + (58 if shape == "mug" else 0), height + lip))
    pen = ImageDraw.Draw(pot)
    inside = tuple(round(channel * 0.6) for channel in ImageColor.getrgb(GLAZES[glaze]))
    if shape == "mug":
        pen.ellipse((body.width - 50, 42, body.width + 54, 156), outline=inside, width=17)
    pot.alpha_composite(body, (0, lip))
    pen.ellipse((middle - rim, 0, middle + rim - 1, 2 * lip), inside, CLAY, width=3)
    return pot
