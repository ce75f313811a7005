"""Training stands in for the classifier, so it must keep up with what the reader asks of that."""

from siteinsight.items import PAGE_TYPES
from training.corpus import Page
from training.page_types.examples import example_of


def test_a_labelled_page_becomes_an_example():
    html = b"<h1>Lamp</h1><p>$12.00</p><button>Add to cart</button>"
    example = example_of(Page("http://site.test/lamp", html, {"type": "product", "site": "a.test"}))
    assert (PAGE_TYPES[example.kind], example.site) == ("product", "a.test")
    assert example.observation.signals["single_offer"]
    assert example.observation.words["buttons"] == {"add", "to", "cart"}
