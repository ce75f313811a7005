"""Whatever is edited, and wherever it is killed, a recrawl equals a fresh crawl."""

import os
import random
import re
import signal
import time

import pytest

from tests.harness import Reply, page, png, redirect, wait_until
from tests.harness.killing import tangled_site
from tests.harness.validating_site import ValidatingSite, everything, files_in, unchanged

pytestmark = [pytest.mark.reads_inline, pytest.mark.slow]

SEEDS = int(os.environ.get("SITEINSIGHT_TESTS_RECRAWL_SEEDS", "4"))
PAGES, IMAGES = 12, 6
WORDS = [
    "kiln",
    "glaze",
    "clay",
    "wheel",
    "slip",
    "bisque",
    "stoneware",
    "porcelain",
    "firing",
    "handle",
]
HEADERS = [
    {},
    {"X-Robots-Tag": "noindex"},
    {"X-Robots-Tag": "nofollow"},
    {"Link": '</p/1>; rel="canonical"'},
    {"Cache-Control": "no-store"},
]
OPTIONS = [
    {},
    {"type_overrides": {"/p/[12]$": "product"}},
    {"page_types": "article,other"},
    {"extract": "name=css:h1"},
    {"keep_html": False},
    {"download_images": False},
    {"store_types": "css"},
    {"max_depth": 2},
    {"keep_history": 0},
]


class RandomSite:
    def __init__(self, rng):
        self.rng, self.routes = rng, {"/": page(*(f"/p/{n}" for n in range(0, PAGES, 2)))}
        for n in range(PAGES):
            self.write_page(f"/p/{n}")
        for n in range(IMAGES):
            self.draw_image(f"/i/{n}.png")
        self.write_sheet("/a.css")

    def edit(self):
        rng = self.rng
        a_page, an_image = self._a_page(), self._an_image()
        change, path = rng.choice(
            [
                *((change, a_page) for change in (self.write_page, self.remove, self.set_headers)),
                (self.write_page, f"/p/{PAGES}"),
                (self.move_page, a_page),
                *((change, an_image) for change in (self.draw_image, self.remove, self.move_image)),
                (self.write_sheet, "/a.css"),
            ]
        )
        change(path)

    def write_page(self, path):
        rng = self.rng
        self.routes[path] = Reply(
            page(
                *(self._a_page() for _ in range(rng.randrange(1, 4))),
                title=" ".join(rng.sample(WORDS, 2)),
                body=f"<p>{' '.join(rng.choices(WORDS, k=rng.choice([5, 200, 2000])))}.</p>",
                images=[self._an_image() for _ in range(rng.randrange(3))],
                head='<link rel="stylesheet" href="/a.css">',
            )
        )

    def set_headers(self, path):
        if (reply := self.routes.get(path)) and reply.status == 200:
            reply.headers = self.rng.choice(HEADERS)

    def remove(self, path):
        self.routes.pop(path, None)

    def move_page(self, path):
        self.routes[path] = redirect(self._a_page(), 301)

    def draw_image(self, path):
        self.routes[path] = png(self.rng.randrange(20, 60), seed=self.rng.random())

    def move_image(self, path):
        self.routes[path] = redirect(self._an_image())

    def write_sheet(self, path):
        css = f"@font-face {{ src: url(/{self.rng.choice(WORDS)}.woff2) }}"
        self.routes[path] = Reply(css, content_type="text/css")

    def _a_page(self):
        return f"/p/{self.rng.randrange(PAGES + 1)}"

    def _an_image(self):
        return f"/i/{self.rng.randrange(IMAGES)}.png"


def without_the_past(result):
    """Only a crawl with a history knows what once stood at a broken link's address."""
    found = everything(result)
    for name in ("findings", "fixes", "reports"):
        found[name] = re.sub(r'"|; probably meant \S+ \(.*?\)', "", str(found[name]))
    return found


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_recrawl_after_random_edits_equals_a_fresh_crawl(serve, crawl, seed):
    rng = random.Random(seed)
    edited = RandomSite(rng)
    validators = [("etag", "date"), ("etag",), ("date",), ()][seed % 4]
    shop = ValidatingSite(edited.routes, validators)
    url, options = serve(shop).url(), rng.choice(OPTIONS)
    assert crawl(url, **options).status == 0
    for week in range(2):
        for _ in range(rng.randrange(1, 7)):
            edited.edit()
        if rng.random() < 0.5:
            options = rng.choice(OPTIONS)
        again = crawl(url, fresh=True, **options)
        assert "/" in unchanged(again)
        fresh = crawl(url, output_dir=f"fresh{week}", **options)
        assert without_the_past(again) == without_the_past(fresh)


def test_a_recrawl_survives_kills_and_leaves_history_untouched(serve, runner, crawl):
    rng, routes = random.Random(1), tangled_site(150, seed=1)
    site = serve(shop := ValidatingSite(routes))
    first = crawl(site.url())
    pictures = {
        path: data for path, data in files_in(first.output).items() if path.suffix == ".png"
    }
    for n in rng.sample(range(150), 20):
        routes[f"/i/{n}.png"] = png(seed=1000 + n)
        routes[f"/p/{n}"] = routes[f"/p/{n}"].replace("Page", "Leaf")
    shop.answers.clear()

    def kill_when(condition, pause=0.0):
        running = runner.start_crawl(site.url(), keep_history=1)
        wait_until(condition)
        time.sleep(pause)
        running.signal(signal.SIGKILL)
        assert running.wait().status == -signal.SIGKILL

    history = first.output / "history"
    kill_when(history.exists)  # While the first crawl is put away.
    kill_when(lambda: shop.answers)
    (earlier,) = history.iterdir()
    before = files_in(history)
    for moment in sorted(rng.sample(range(20, 250), 4)):
        least = len(shop.answers) + 2
        kill_when(
            lambda moment=moment, least=least: (
                len(shop.answers) > least and len(set(shop.answers)) > moment
            ),
            rng.random() / 50,
        )
    again = crawl(site.url(), keep_history=1)

    assert len(set(shop.sent(200))) == 40
    assert files_in(history) == before
    assert all(before[earlier / p.relative_to(first.output)] == d for p, d in pictures.items())
    assert everything(again) == everything(crawl(site.url(), output_dir="fresh"))
