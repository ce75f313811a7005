"""Workers send the validators, and the coordinator has what their 304s stand for."""

import pytest

from tests.harness import page
from tests.harness.validating_site import ValidatingSite, everything, small_shop

pytestmark = pytest.mark.slow


def test_a_recrawl_by_workers_equals_a_fresh_crawl(serve, crawl, redis, start_worker):
    site = serve(shop := ValidatingSite(small_shop()))
    start_worker(redis)
    assert crawl(site.url(), broker_url=redis.url).status == 0
    shop.routes["/about"] = page(title="New")
    shop.answers.clear()
    again = crawl(site.url(), broker_url=redis.url)

    assert shop.sent(200) == ["/about"]
    assert everything(again) == everything(crawl(site.url(), output_dir="fresh"))
