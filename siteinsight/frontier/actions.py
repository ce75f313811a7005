"""Links that sign out or change something when they are requested.

A visitor who is not signed in can change little, and a manual may have a page called `delete`.
So most of these rules hold only for a crawl that has credentials.
"""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from siteinsight.action_words import SIGN_OUT, SIGN_OUT_IN_ENGLISH, any_of, compact, says_sign_out
from siteinsight.analysis.url_kinds import is_file
from siteinsight.options.definition import Options
from siteinsight.outcomes import Outcome, Verdict
from siteinsight.patterns import first_match
from siteinsight.urls import is_web_url, route_of

_SIGNS_OUT, _CHANGES = "it may sign out", "it may change something"
_IN_BACK_OFFICE = "it is in the site's back office, where a request may change something"

_LIST = any_of("cart basket bag wishlist compare favorites favourites warenkorb panier carrito")
_LIST_VERB = any_of("add remove delete change clear update empty")
_LIST_COMMAND = re.compile(f"{_LIST_VERB}(?:to|from)?{_LIST}|(?:remove|undo)item|buynow|wpnonce")
_DESTROYS = any_of(
    "delete remove destroy erase purge unsubscribe cancel deactivate revoke löschen loeschen"
    " entfernen kündigen supprimer eliminar borrar elimina excluir verwijderen usuń"
    " удалить 削除 删除"
)
# These also name ordinary pages, so they count only beside the id of a thing.
_ALTERS = any_of(
    "disable enable activate reset approve unapprove reject publish unpublish toggle like unlike"
    " follow unfollow vote upvote downvote subscribe mark-read mark-as-read clear flush reorder"
    " restore duplicate clone accept decline spam ban trash del flag unflag"
)
_THING = any_of(
    "account my-account user post item comment order address all profile subscription file page"
    " product entry message card session cache konto compte cuenta"
)
_DESTRUCTION = re.compile(
    f"{_DESTROYS}{_THING}?|{_THING}{_DESTROYS}|trash{_THING}|markall(?:as)?(?:read|seen)"
)
# Of a thing that only this site has, as in `deleteRecord.php?id=7`.
_DELETION = re.compile("(?:delete|remove|destroy)(?!d$|r$)[a-z]{1,10}")
_ID_NAME = re.compile(".*id")
# What follows one of these is a topic, or the number of a page.
_NAMES_A_LABEL = re.compile(any_of("tag tags tagged category categories page"))
_YEAR = re.compile(r"(?:19|20)\d\d")
# Rails and Laravel delete a thing by another method at the address that shows it.
_RESOURCE = re.compile(r"s/\d+/?$")
_ALTERATION = re.compile(f"(?:{_DESTROYS}|{_ALTERS}){_THING}?|{_THING}{_ALTERS}")
_COMMAND = re.compile(f"{_THING}?(?:{_DESTROYS}|{_ALTERS}|add|edit|new$|create|save|update).*")
_NAMES_A_COMMAND = re.compile(any_of("action fuseaction act do task op cmd command route wc-ajax"))
_NONCE = re.compile(".*(?:nonce|csrf|xsrf).*|sesskey|formkey|authenticitytoken")
# What these hold is a visitor's words, or where to go next.
_HOLDS_TEXT = re.compile(
    f"{any_of('q s k query search term keyword keywords tag next from')}|re(?:direct|turn|fer).*"
)
_ACCOUNT = re.compile("(?:my)?(?:account|user|customer|member|session|auth|konto|compte|cuenta)s?")
_BACK_OFFICE = re.compile(r"/(?:wp-admin|admin|administrator|typo3)(?:/|$)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:php|aspx?|ashx|jsp|do|action|cgi|cfm|s?html?)$", re.IGNORECASE)


class _Address(NamedTuple):
    path: str
    # These are compact. Of a value that is a route, such as `account/logout`, the last part.
    segments: list[str]
    query: list[tuple[str, str]]

    @classmethod
    def of(cls, url: str) -> "_Address":
        path, _, query = f"/{url.split('/', 3)[3]}".partition("#")[0].partition("?")
        if route := route_of(url):  # Its script would do what the same path does on a server.
            route_path, _, route_query = route.lstrip("#!").partition("?")
            path, query = path.rstrip("/") + route_path, f"{query}&{route_query}"
        segments = (_EXTENSION.sub("", part) for part in unquote(path).split("/") if part)
        pairs = parse_qsl(query, keep_blank_values=True)
        return cls(
            path,
            list(map(compact, segments)),
            [(compact(name), compact(re.split(r"[/:.]", value)[-1])) for name, value in pairs],
        )

    @property
    def commands(self) -> list[str]:
        return [value for name, value in self.query if _NAMES_A_COMMAND.fullmatch(name)]

    @property
    def names_a_thing(self) -> bool:
        return bool(self.query) or any(segment.isdecimal() for segment in self.segments)

    @property
    def without_labels(self) -> "_Address":
        """Less what only files a page: `tag/cancel`, `page/2`, and a post's date and slug."""
        kept: list[str] = []
        rest = self.segments
        while rest:
            first, second = [*rest, ""][:2]
            if _YEAR.fullmatch(first) and len(second) == 2 and second.isdecimal():
                break
            is_label = _NAMES_A_LABEL.fullmatch(first) and _is_label(rest[1:], self.query)
            kept += [] if is_label else [first]
            rest = rest[2 if is_label else 1 :]
        return self._replace(segments=kept)

    @property
    def is_document(self) -> bool:
        return self.path.endswith((".html", ".htm")) and not self.query


class Actions:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.has_credentials = options.has_credentials
        starts_inside = options.url_file or any(map(_BACK_OFFICE.search, options.start_url))
        self._avoids_back_office = self.has_credentials and not starts_inside
        self._by_link_text: dict[str, str] = {}

    def note_link(self, url: str, text: str | None) -> bool:
        """True if its text shows that the URL is an action."""
        if not (text and self.has_credentials and is_web_url(url)):
            return False
        if says_sign_out(text):
            reason = _SIGNS_OUT
        elif len(text) < 40 and _DESTRUCTION.fullmatch(word := compact(text)):
            if word == "cancel" or _RESOURCE.search(url):  # Beside a form, Cancel leads back.
                return False
            reason = _CHANGES
        else:
            return False
        address = _Address.of(url)
        # A script does the work of a link that leads home.
        if not (address.segments or address.query) or (address.is_document and reason == _CHANGES):
            return False
        self._by_link_text[url] = reason
        return True

    def refusal(self, url: str, *, is_loaded: bool = False) -> Verdict | None:
        """`is_loaded`: a browser asks for it unbidden, as an image or by a script."""
        options = self._options
        if options.base_url:  # Reading a file changes nothing.
            return None
        if pattern := first_match("action_links", options.action_links, url):
            return Outcome.ACTION, f"it matches action_links={pattern}"
        reason = self._by_link_text.get(url) or self._reason(url, is_loaded=is_loaded)
        if reason is None or first_match("safe_links", options.safe_links, url):
            return None
        return Outcome.ACTION, f"{reason} (see safe_links)"

    def back_office_refusal(self, url: str) -> Verdict | None:
        return self.refusal(url) if _BACK_OFFICE.search(_Address.of(url).path) else None

    def _reason(self, url: str, *, is_loaded: bool) -> str | None:
        if is_file(url) and "?" not in url:
            return None
        address = _Address.of(url)
        if _signs_out(address) if self.has_credentials else _surely_signs_out(address):
            return _SIGNS_OUT
        if is_loaded:
            return None
        if _changes_a_list(address) or (self.has_credentials and _changes_a_thing(address)):
            return _CHANGES
        is_inside = self._avoids_back_office and _BACK_OFFICE.search(address.path)
        return _IN_BACK_OFFICE if is_inside else None


def is_sign_out_address(url: str) -> bool:
    return _signs_out(_Address.of(url))


def _signs_out(address: _Address) -> bool:
    words = [w for pair in address.query if not _HOLDS_TEXT.fullmatch(pair[0]) for w in pair]
    return any(map(SIGN_OUT.fullmatch, [*address.segments, *words]))


def _surely_signs_out(address: _Address) -> bool:
    *parents, last = [segment for segment in address.segments if len(segment) > 2] or [""]
    if parents:
        is_by_path = all(map(_ACCOUNT.fullmatch, parents)) and SIGN_OUT.fullmatch(last)
    else:
        is_by_path = SIGN_OUT_IN_ENGLISH.fullmatch(last)
    words = [*address.commands, *(name for name, _ in address.query)]
    return bool(is_by_path and not address.is_document) or any(map(SIGN_OUT.fullmatch, words))


def _changes_a_list(address: _Address) -> bool:
    """A cart, a wish list or the like, which even a stranger has."""
    words = [*address.commands, *(name for name, _ in address.query)]
    if address.names_a_thing:
        words += address.segments
    if any(map(_LIST_COMMAND.fullmatch, words)):
        return True
    if re.fullmatch(_LIST, "".join(address.segments[-1:])) and any(
        re.fullmatch(_LIST_VERB, word) for pair in address.query for word in pair
    ):
        return True
    route = "/".join(["", *address.segments, *address.commands, ""])
    is_nested = len(address.segments) > 2 and not address.names_a_thing
    return not is_nested and bool(re.search(f"/{_LIST}/(?:index/)?{_LIST_VERB}/", route))


def _changes_a_thing(address: _Address) -> bool:
    if address.is_document:
        return False
    address = address.without_labels
    names = [name for name, _ in address.query]
    parent, last = ["", "", *address.segments][-2:]
    has_id_in_query = any(map(_ID_NAME.fullmatch, names))
    before_id = parent if last.isdecimal() else last if has_id_in_query else ""
    verb = _ALTERATION if address.names_a_thing else _DESTRUCTION
    return (
        any(map(verb.fullmatch, [*address.segments, *names]))
        or any(map(_COMMAND.fullmatch, address.commands))
        or any(map(_NONCE.fullmatch, names))
        or bool(_DELETION.fullmatch(before_id))
    )


def _is_label(segments: list[str], query: list[tuple[str, str]]) -> bool:
    """Whether they begin with one, as those after `tags` do not in `/tags/news/delete`."""
    first, *rest = segments or [""]
    is_last = not rest or (rest[0] == "page" and not first.isdecimal())
    return is_last and not any(_ID_NAME.fullmatch(name) for name, _ in query)
