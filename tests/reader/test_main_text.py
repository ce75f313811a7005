"""The main text keeps what a page says and drops what surrounds it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from siteinsight.reader import read_page

STORY = [
    f"On day {day} the survey boat followed the northern shore, and the crew counted the nesting"
    " terns on each island before the wind rose. Their numbers were higher than last spring."
    for day in range(1, 9)
]
PARAGRAPHS = "".join(f"<p>{sentence}</p>" for sentence in STORY)
MENU = "".join(f"<a href=/{name}>{name}</a><br>" for name in ("Home", "Shop", "Contact"))
JAPANESE = "調査船は北の海岸に沿って進み、乗組員は島ごとに巣の数を記録した。" * 3


def read(html):
    return read_page("http://site.test/page", f"<meta charset=utf-8>{html}".encode())


def templated(content):
    teasers = "".join(
        f"<li class=related-item><a href=/{n}>Another story about birds, part {n}</a>"
        for n in range(5)
    )
    comments = "".join(
        f"<li class=comment><div class=comment-author>Reader {n} says:</div>"
        "<div class=comment-body><p>Thanks for this, I enjoyed it very much.</p></div>"
        for n in range(3)
    )
    return (
        "<div class=cookie-banner>We use cookies to improve your visit. <button>Accept</button>"
        f"</div><div class=site-header>{MENU}</div><div class=page-wrapper><div class=post>"
        f"<h1 class=entry-title>Terns</h1><div class=entry-content>{content}</div></div>"
        "<div class=share-buttons><a href=/f>Share by email</a></div>"
        f"<div class=related-posts><h3>Related</h3><ul>{teasers}</ul></div>"
        f"<div class=comments-area><ol class=comment-list>{comments}</ol></div>"
        "<form class=newsletter-signup><p>Subscribe to our newsletter.</p></form></div>"
        "<div class=site-footer>Copyright 2024. All rights reserved.</div>"
    )


PLAIN = {
    "a heading and a sentence": ("<h1>Hello</h1><p>We open at nine.", "Hello\nWe open at nine."),
    "a product": (
        f"<nav>{MENU}</nav><h1>Mug</h1><p>$9</p><button>Buy</button><footer>Legal</footer>",
        "Mug\n$9\nBuy",
    ),
    "a table layout": (
        f"<table><tr><td>{MENU}<td><font size=5>Terns</font><br>{'<br>'.join(STORY)}</table>",
        "\n".join(["Terns", *STORY]),
    ),
    "an index of links": (f"<h1>Index</h1>{MENU}", "Index\nHome\nShop\nContact"),
    "hidden parts": (
        "<p>Seen<span hidden>not</span> <svg><title>icon</title></svg>too",
        "Seen too",
    ),
    "hidden parts deep in a run of inline elements": (
        "<p><b>One <i><span hidden>not</span></i></b><em><u>t<!-- no -->wo</u> <s>a<br>b</s></em>",
        "One two a\nb",
    ),
    "an inline landmark": ("<p>Outside</p><b><span role=main>Inside</span></b>", "Inside"),
    "content in a wrapper named as furniture": (
        "<div class=sidebar><main><p>Inside</main></div><p>Outside",
        "Inside",
    ),
    "nothing": ("<nav>Menu</nav>", None),
}


@pytest.mark.parametrize("name", PLAIN)
def test_plain_pages_keep_all_their_text(name):
    html, text = PLAIN[name]
    assert read(html).text == text


@pytest.mark.parametrize("story", [STORY, [f"{n}{JAPANESE}" for n in range(8)]], ids=["en", "ja"])
def test_a_template_is_dropped(story):
    item = read(templated("".join(f"<p>{sentence}</p>" for sentence in story)))
    assert item.text.splitlines() == ["Terns", *story]
    assert item.paragraphs == story


def test_documentation_keeps_code_lists_and_tables():
    details = (
        "<pre><span>count</span>(island)</pre><ul><li>Fast<li><a href=/api>See the API</a></ul>"
        "<table><tr><th>Name<th>Default<tr><td>limit<td>10</table>"
    )
    lines = read(templated(PARAGRAPHS + details + PARAGRAPHS)).text.splitlines()
    assert lines[9:14] == ["count(island)", "Fast", "See the API", "Name Default", "limit 10"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["<main>", "</div>", "<h2>", "<td>", "<a href=x>", "<br>", "x "])))
def test_text_is_clean_lines_whatever_the_markup(pieces):
    lines = read(templated("".join(pieces) + PARAGRAPHS)).text.split("\n")
    assert all(line and line == " ".join(line.split()) for line in lines)


def test_a_picture_names_its_link_despite_a_comment():
    assert read("<a href=/><!-- logo --><img alt=Home></a>").links[0]["text"] == "Home"


NOTES = "".join(
    f"<p>Rule {n}: your address will not be published, and required fields are marked. Please be"
    " civil, keep to the subject, and allow a day for your words to appear.</p>"
    for n in range(6)
)
FIELDS = "<p><label>Your name</label><input></p><p><label>Text</label><textarea></textarea></p>"


@pytest.mark.parametrize(
    "below",
    [
        f"<div id=respond><h3>Leave a reply</h3>{NOTES}<form>{FIELDS}</form></div>",
        f"<form action=/comments/post/>{NOTES}{FIELDS}</form>",
        f"<form class=box>{NOTES}{FIELDS}</form>",
        f"<div id=comments><div class=comment>{PARAGRAPHS}</div><form>{NOTES}{FIELDS}</form></div>",
    ],
    ids=["WordPress", "named by its action", "unnamed", "below long comments"],
)
def test_a_short_post_above_a_long_comment_form(below):
    post = "<article class=post><h1>Terns</h1><div class=entry><p>They are back.</div></article>"
    page = (
        f"<div class='site-page has-one-column'><div class=content-area>{post}{below}</div></div>"
    )
    assert read(page).text == "Terns\nThey are back."


def test_a_contact_form_is_its_page_s_text():
    assert read(f"<h1>Write to us</h1><form>{FIELDS}</form>").text == "Write to us\nYour name\nText"


def test_a_count_of_comments_does_not_end_a_long_post():
    count = "<p>A survey</p><div class=comments-link>3 comments</div>"
    lines = read(templated(f"{count}{PARAGRAPHS}<form id=respond>{FIELDS}</form>")).text
    assert set(STORY) <= set(lines.splitlines())
