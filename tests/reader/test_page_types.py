"""Small pages written apart from the generated ones that the classifier is trained on."""

import re

import pytest

from siteinsight import read_page
from siteinsight.reader.page import read_document

URL = "https://example.com/p/1"
NAVIGATION = (
    '<header><a href="/"><img src="/logo.png" alt="Home"></a><nav><ul><li><a href="/shop">Shop</a>'
    '<li><a href="/blog">Blog</a><li><a href="/about">About</a><li><a href="/cart">Cart</a></ul>'
    "</nav></header>"
)
FOOTER = '<footer><p>© 2024 Example. Free delivery over $50.</p><a href="/terms">Terms</a></footer>'
FRAMES = {
    "bare": "{}",
    "framed": NAVIGATION + "{}" + FOOTER,
    "main": NAVIGATION + "<main>{}</main>" + FOOTER,
    "loose links": '<a href="/">Home</a> | <a href="/a">News</a> | <a href="/b">Help</a>{}',
}
PROSE = (
    "<p>The frost came early this year, and the beans were still on their poles when it did. We "
    "picked what could be saved and spread the rest on the compost heap.</p><p>Next season the "
    "whole row moves to the south wall, where the bricks hold their warmth until midnight.</p>"
)


def repeated(count, template):
    return "".join(template.format(n=n) for n in range(1, count + 1))


PAGES = {
    "product": {
        "english": "<h1>Enamel mug</h1><p>$14.00</p><button>Add to cart</button>",
        "german": "<h1>Wanderschuh</h1><p>89,95 €</p><button>In den Warenkorb</button>",
        "french": "<h1>Théière</h1><span>1 249,00 €</span><button>Ajouter au panier</button>",
        "spanish": "<h1>Lámpara</h1><div>35 €</div><a href='/c'>Añadir a la cesta</a>",
        "japanese": "<h1>鉄瓶</h1><p>12,800円（税込）</p><button>カートに入れる</button>",  # noqa: RUF001
        "hungarian": "<h1>Bögre</h1><p>3990 Ft</p><button>Kosárba</button>",
        "described": f"<h1>Bean poles</h1><img src=a.jpg>{PROSE}<b>£9</b><button>Buy</button>",
        "many views": "<h1>Oak chair</h1>"
        + repeated(7, "<img src='{n}.jpg'>")
        + "<p>$120.00</p><button>Add to basket</button>",
    },
    "gallery": {
        "plain": "<h1>Iceland</h1>" + repeated(8, "<img src='{n}.jpg'>"),
        "captioned": "<h1>Hochzeit im Mai</h1>"
        + repeated(8, "<figure><img src='{n}.jpg'><figcaption>Bild {n}</figcaption></figure>"),
        "thumbnails": "<h1>京都</h1>" + repeated(12, "<a href='{n}.jpg'><img src='t{n}.jpg'></a>"),
    },
    "article": {
        "short": f"<h1>An early frost</h1>{PROSE}",
        "prices": f"<h1>What the garden cost</h1>{PROSE}<p>Seed came to $18.50, the netting to "
        "$32 and a new spade to $45.99, which is more than the beans would have cost to buy.</p>",
        "about something": f"<h1>About the frost</h1>{PROSE}",
        "illustrated": f"<h1>Beans</h1><img src=a.jpg>{PROSE}<img src=b.jpg>{PROSE}<img src=c.jpg>",
        "german": "<h1>Mit dem Nachtzug nach Wien</h1><p>Die Fahrkarte kostete 59,90 €, das "
        "Frühstück war inbegriffen. Geschlafen habe ich trotzdem kaum, weil der Zug oft hielt.</p>"
        "<p>Am Morgen lag Nebel über der Donau, und die Stadt war noch ganz still.</p>",
        "japanese": "<h1>秋の山歩き</h1><p>先週の日曜日、友人と近くの山に登りました。朝は霧が"
        "深かったのですが、頂上に着くころにはすっかり晴れていました。</p><p>帰りに麓の店で"
        "そばを食べました。一杯800円で、歩き疲れた体にはちょうどよい量でした。</p>",
    },
    "listing": {
        "four cards": "<h1>Mugs</h1>"
        + repeated(4, "<div><a href='/m/{n}'><img src='{n}.jpg'>Mug {n}</a><p>$1{n}.00</p></div>"),
        "cards with buttons": "<h1>Tassen</h1>"
        + repeated(
            6,
            "<div><img src='{n}.jpg'><h3><a href='/t/{n}'>Tasse {n}</a></h3><p>{n},50 €</p>"
            "<button>In den Warenkorb</button></div>",
        ),
        "blog index": "<h1>Notes</h1>"
        + repeated(
            5,
            "<article><h2><a href='/n/{n}'>Week {n} on the allotment</a></h2>"
            "<p>What was sown, what came up and what the pigeons took.</p></article>",
        ),
        "contents": "<h1>Handbook</h1><ol>"
        + repeated(9, "<li><a href='c{n}.html'>Chapter {n}: tools and their care</a>")
        + "</ol>",
    },
    "other": {
        "contact": "<h1>Contact</h1><p>Write to post@example.com or ring 555 0100.</p>",
        "login": "<h1>Welcome back</h1><form><input name=u><input type=password>"
        "<button>Enter</button></form>",
        "about": f"<h1>About us</h1>{PROSE}",
        "imprint": "<h1>Impressum</h1><p>Beispiel GmbH, Hauptstraße 1, 10115 Berlin</p>",
        "heading alone": "<h1>Hello</h1>",
        "empty": "",
    },
}


def page(content):
    return f"<!doctype html><meta charset=utf-8><body>{content}".encode()


@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in PAGES for name in PAGES[k]])
def test_small_pages_are_known_in_any_frame(kind, name):
    items = {key: read_page(URL, page(f.format(PAGES[kind][name]))) for key, f in FRAMES.items()}
    assert {key: item.type for key, item in items.items()} == dict.fromkeys(FRAMES, kind)
    for item in items.values():
        assert 0.2 <= item.confidence <= 1
        assert 3 <= len(set(item.evidence)) <= 5
        assert not re.search(r"[_{}]", " ".join(item.evidence))


def test_the_evidence_states_facts_of_the_page():
    product = read_page(URL, page(PAGES["product"]["german"]))
    assert "it shows a price and a buy button" in product.evidence
    assert "it shows 8 pictures" in read_page(URL, page(PAGES["gallery"]["plain"])).evidence


def test_a_lone_allowed_type_is_certain():
    item = read_document(URL, page(PAGES["product"]["english"]), page_types=["gallery"]).item
    assert (item.type, item.confidence) == ("gallery", 1)


def test_a_frameset_has_a_type_and_reasons():
    item = read_page(URL, b"<frameset><frame src=a.html></frameset>")
    assert item.type == "other"
    assert len(item.evidence) >= 3
