"""The index of a tree's elements, and setting a page's furniture aside for a while."""

import pytest

from siteinsight.reader.classifier.layout import plain_text, without_furniture
from siteinsight.reader.document import Document

FURNISHED = (
    "<header><nav><svg></svg>menu</nav></header><nav>a</nav><nav>b</nav>"
    "<{0}><h1>Lamp</h1><div class=sidebar><aside>side</aside></div>own"
    "<h2>Related products</h2>other<p>lamps</p></{0}><footer>foot</footer>"
)


def document_of(html):
    return Document("http://site.test/", html.encode(), None)


def test_elements_of_several_tags_come_in_page_order():
    elements = document_of("<p>1<b>2</b></p><i>3</i><b>4</b>").elements
    assert [node.text() for node in elements.tagged("i", "b", "u")] == ["2", "3", "4"]
    assert (elements.count("b", "p"), elements.count("u")) == (3, 0)


@pytest.mark.parametrize("html", ["<datalist><a href=/x>x</a></datalist>", "<script>x</script>"])
def test_what_is_removed_is_forgotten(html):
    document = document_of(f"<a href=/own>own</a>{html}")
    document.elements.remove("datalist", "script")
    assert [node.text() for node in document.elements.tagged("a", "datalist", "script")] == ["own"]
    assert document.tree.body.text() == "own"


@pytest.mark.parametrize("holder", ["main", "div"])
def test_furniture_is_put_back_where_it_was(holder):
    document = document_of(FURNISHED.format(holder))
    before = document.tree.html
    with without_furniture(document, document.tree.body) as (region, elements):
        assert elements.count("h2", "p", "aside") == 0
        assert plain_text(region) == "lamp own"
    assert document.tree.html == before
