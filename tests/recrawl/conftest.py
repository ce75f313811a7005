from itertools import count

import pytest

from tests.harness.faults import STRUCK, failing
from tests.harness.validating_site import ValidatingSite, everything, small_shop


class Weekly:
    """One site, crawled again and again into `output`."""

    def __init__(self, serve, crawl, folder):
        self.shop = ValidatingSite(small_shop())
        self.routes, self.site = self.shop.routes, serve(self.shop)
        self._crawl, self._folder, self._numbers = crawl, folder, count()

    def crawl(self, *argv, **options):
        """Afterwards the site's records are of this crawl alone."""
        self.shop.answers.clear()
        self.site.requests.clear()
        result = self._crawl(self.site.url(), *argv, **options)
        assert result.status == 0, result.log
        return result

    def crawl_without_reading(self, *argv, **options):
        result = self.crawl(*failing("siteinsight.reader.pool.answer", "bug"), *argv, **options)
        assert not (self._folder / STRUCK).exists()
        return result

    def assert_as_if_fresh(self, result, *argv, **options):
        answers = list(self.shop.answers)
        fresh = self._crawl(
            self.site.url(), *argv, output_dir=f"new{next(self._numbers)}", **options
        )
        assert everything(result) == everything(fresh)
        self.shop.answers[:] = answers

    @property
    def in_full(self):
        return self.shop.sent(200)

    @property
    def spared(self):
        return self.shop.sent(304)


@pytest.fixture
def weekly(serve, crawl, tmp_path):
    return Weekly(serve, crawl, tmp_path)
