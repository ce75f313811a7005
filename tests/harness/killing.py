"""Killing a crawl again and again, for the test and the full-size benchmark alike."""

import random
import signal
import time

from tests.harness.builders import page, png, redirect
from tests.harness.process import wait_until


def tangled_site(pages, seed):
    """Routes with cross links, shared and own images, redirects, twins and colliding names."""
    rng = random.Random(seed)
    routes = {"/logo.png": png(), "/": page("/p/0", "/index.html", "/a/b", images=["/logo.png"])}
    routes |= {"/index.html": routes["/"], "/a/b": page(title="one"), "/a_b": page(title="two")}
    for n in range(pages):
        children = [f"/p/{child}" for child in range(4 * n + 1, min(4 * n + 5, pages))]
        others = [f"/p/{rng.randrange(pages)}", f"/old/{rng.randrange(pages)}"][: 1 + (n % 9 == 0)]
        extras = ["/a_b", "/missing"] if n == pages - 1 else []
        images = ["/logo.png", f"/i/{n}.png"]
        routes[f"/p/{n}"] = page(*children, *others, *extras, title=f"Page {n}", images=images)
        routes[f"/old/{n}"] = redirect(f"/p/{n}")
        routes[f"/i/{n}.png"] = png(seed=n)
    return routes


def page_requests(site):
    return [path for path in site.paths if path.startswith("/p/")]


def crawl_with_kills(runner, site, pages, kills, seed, **options):
    """Kill at seeded moments, the last of them while the reports are written; then finish."""
    for moment in sorted(random.Random(seed).sample(range(1, pages * 9 // 10), kills - 1)):
        running = runner.start_crawl(site.url(), **options)
        goal = len(site.requests) + 2
        wait_until(
            lambda moment=moment, goal=goal: (
                len(site.requests) >= goal and len(set(page_requests(site))) >= moment
            )
        )
        _kill(running)
    running = runner.start_crawl(site.url(), **options)
    wait_until(lambda: "/sitemap.xml" in site.paths)
    # The sitemap is the last request, and the analysis then takes a good part of a second.
    time.sleep(0.05)
    _kill(running)
    return runner.start_crawl(site.url(), **options).wait()


def _kill(running):
    running.signal(signal.SIGKILL)
    assert running.wait().status == -signal.SIGKILL
