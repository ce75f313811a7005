import json

import pytest

from siteinsight.reader import read_document
from siteinsight.reader.dates import iso_date


def article(html):
    return read_document("http://site.test/a", html.encode(), None, ["article"]).item.article


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-05-01 09:30:00Z", "2024-05-01T09:30:00+00:00"),
        ("Wed, 01 May 2024 09:30:00 +0200", "2024-05-01T09:30:00+02:00"),
        ("Posted on May 1st, 2024", "2024-05-01"),
        ("1. März 2024", "2024-03-01"),
        ("1 de mayo de 2024", "2024-05-01"),
        ("2024年5月1日", "2024-05-01"),
        ("25/12/2024", "2024-12-25"),
        ("05/01/2024", None),
        ("2024-02-30", None),
        ("0001-01-01T00:00:00", None),
    ],
)
def test_dates(text, expected):
    assert iso_date(text) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<meta name=author content='Ann Lee'><meta name=date content=2024/05/01>",
        "<a rel=author href=/ann>Ann Lee</a><time datetime=2024-05-01>Wednesday</time>",
        "<p class=byline>By Ann Lee | 1 May 2024</p>",
        "<h1>Tides</h1><p>By Ann Lee on May 1, 2024</p>",
    ],
)
def test_author_and_date(html):
    assert article(html) == {"author": "Ann Lee", "published": "2024-05-01"}


def test_several_authors():
    post = json.dumps({"@type": "Article", "author": [{"name": "Ann Lee"}, "Bo Ek"]})
    assert (
        article(f"<script type=application/ld+json>{post}</script>")["author"] == "Ann Lee, Bo Ek"
    )


@pytest.mark.parametrize(
    "html",
    [
        "<meta property=article:author content=https://social.test/ann>",
        "<meta name=author content=Tides><meta property=og:site_name content=Tides>",
        "<div class=comments><b class=author>Ann Lee</b><time datetime=2024-05-01></time></div>",
        "<h2 class=author-title>About The Author</h2>",
        "<h1>Tides</h1><p>By Monday the sea had risen.</p>",
        "<p>Updated <time datetime=2024-05-01>1 May</time></p>",
    ],
)
def test_no_false_author_or_date(html):
    assert article(html) == {"author": None, "published": None}
