"""Which lines are main text: the scorer's choice, and what is kept whatever it says."""

from itertools import accumulate, groupby

from siteinsight.reader.main_text.layout import HEADING_TAGS, Layout, Line
from siteinsight.reader.main_text.scorer import Scorer

# The scorer learned on large, templated pages; on small or bare ones it has little to go by.
_PLAIN_MAX_CHARACTERS = 600
_PLAIN_MAX_NAME_WORDS = 8
_MENU_MIN_LINKS = 3
_STRUCTURES = frozenset(("ul", "ol", "dl", "table"))
_MANUAL_TAGS = ("pre", "dl")
_COMMENT_WORDS = frozenset(("comment", "comments", "commentlist", "respond"))
# As in "entry-content comments-open".
_POST_WORDS = frozenset(("content", "entry", "has", "with", "open", "enabled"))
_MIN_CHOSEN_SHARE = 0.7


def select_lines(layout: Layout, scorer: Scorer) -> list[bool]:
    if _is_plain(layout):
        return _all_but_menus(layout)
    kept: list[bool] = scorer.choose(layout).tolist()
    _keep_short_post(layout, kept)
    _keep_structures_whole(layout, kept)
    _keep_title_and_code(layout, kept)
    _keep_manual_whole(layout, kept)
    return kept


def _is_plain(layout: Layout) -> bool:
    if sum([len(line.text) for line in layout.lines]) <= _PLAIN_MAX_CHARACTERS:
        return True
    names: set[str] = set()
    for box in layout.boxes:
        # The first of a box's words is its tag.
        names.update(box.words[1:])
        if len(names) > _PLAIN_MAX_NAME_WORDS:
            return False
    return True


def _all_but_menus(layout: Layout) -> list[bool]:
    """A run of links is a menu, unless links are what the page is for."""
    main = layout.main_lines
    lines = layout.lines[main.start : main.stop]
    is_index = _is_mostly_links(*lines)
    kept = [False] * main.start
    for is_links, group in groupby(lines, _is_mostly_links):
        run = list(group)
        is_menu = is_links and not is_index and sum(line.links for line in run) >= _MENU_MIN_LINKS
        kept += [not is_menu] * len(run)
    return kept + [False] * (len(layout.lines) - len(kept))


def _is_mostly_links(*lines: Line) -> bool:
    linked = sum(line.link_characters for line in lines)
    return 2 * linked > sum(len(line.text) for line in lines)


def _keep_short_post(layout: Layout, kept: list[bool]) -> None:
    """The scorer looks for the longest prose, which around a short post is not the post."""
    end = layout.comment_form_line
    titles = [box for box in layout.boxes if box.tag == "h1" and box.end <= end] if end else []
    if not end or not titles:
        return
    comments = _comment_lines(layout, after=titles[0].end)
    own = [index for index in range(titles[0].start, end) if index not in comments]
    post = [index for index in own if not _is_mostly_links(layout.lines[index])]
    if sum([len(layout.lines[index].text) for index in post]) > _PLAIN_MAX_CHARACTERS:
        return
    tags = {index: layout.boxes[layout.lines[index].box].tag for index in post}
    if set(tags.values()) - HEADING_TAGS:
        # A post that has no paragraphs is in whatever is left.
        prose = {"p", "h1"} if "p" in tags.values() else set(tags.values())
        wanted = {index for index in own if kept[index] or tags.get(index) in prose}
        kept[:] = [index in wanted for index in range(len(kept))]


def _comment_lines(layout: Layout, after: int) -> set[int]:
    lines: set[int] = set()
    for box in layout.boxes:
        is_comments = _COMMENT_WORDS.intersection(box.words) and _POST_WORDS.isdisjoint(box.words)
        if is_comments and box.start >= after and box.start not in lines:
            lines.update(range(box.start, box.end))
    return lines


def _keep_structures_whole(layout: Layout, kept: list[bool]) -> None:
    """A list or table that is nearly all chosen does not lose the odd row."""
    chosen = [0, *accumulate(kept)]
    done = 0
    for box in layout.boxes:
        if box.tag in _STRUCTURES and box.start >= done:
            size = box.end - box.start
            if chosen[box.end] - chosen[box.start] >= _MIN_CHOSEN_SHARE * size:
                kept[box.start : box.end] = [True] * size
                done = box.end


def _keep_manual_whole(layout: Layout, kept: list[bool]) -> None:
    """Between code samples, short lines full of links are signatures and notes, not furniture."""
    chosen = [index for index in layout.main_lines if kept[index]]
    if not chosen or not any(box.tag in _MANUAL_TAGS for box in layout.boxes):
        return
    start, end = chosen[0], chosen[-1] + 1
    size = sum([len(line.text) for line in layout.lines[start:end]])
    if sum([len(layout.lines[index].text) for index in chosen]) >= _MIN_CHOSEN_SHARE * size:
        kept[start:end] = [True] * (end - start)


def _keep_title_and_code(layout: Layout, kept: list[bool]) -> None:
    main = layout.main_lines
    last = len(kept) - kept[::-1].index(True)
    has_title = False
    for index in range(main.start, min(main.stop, last)):
        tag = layout.boxes[layout.lines[index].box].tag
        if tag == "pre" or (tag == "h1" and not has_title):
            kept[index] = True
            has_title |= tag == "h1"
