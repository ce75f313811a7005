"""Resolving URLs as a browser does, and deciding when two of them name one page."""

import re
import string
from functools import lru_cache

from ada_url import join_url, normalize_url

_CREDENTIALS = re.compile(r"(?:(?<=^http://)|(?<=^https://)|(?<=^ftp://))[^/]*@")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
# Not after a stray `%`, with which the decoded character could form a new escape.
_ESCAPE = re.compile(r"(?<!%)(?<!%[0-9a-fA-F])%[0-9a-fA-F]{2}")
_CAMPAIGN_NAMES = (
    r"utm_\w+|(?:g|d|fb)clid|[gw]braid|gclsrc|gad_source|srsltid|msclkid|yclid|ttclid|twclid|igshid"
    r"|mc_[ce]id|_hsenc|_hsmi|mkt_tok|(?:mtm|pk)_(?:campaign|source|medium|kwd|content)"
)
_CAMPAIGN = re.compile(rf"(?:^|&)(?:{_CAMPAIGN_NAMES})=", re.IGNORECASE)
# Matches at the start of a parameter, in any letter case. Web servers' rules use it too.
IGNORED_PARAMETER = (
    rf"(?:{_CAMPAIGN_NAMES}|_ga|_gl"
    r"|phpsessid|jsessionid|aspsessionid\w*|sessionid|sessid|oscsid|zenid|cfid|cftoken)(?![^=&])"
    # These names are also used for content (a story, a conference session): only a token counts.
    r"|(?:sid|session|session_id)=(?=\d*[a-z])(?=[a-z]*\d)[0-9a-z]{16,}(?![^&])"
)
_TRACKING_OR_SESSION = re.compile(IGNORED_PARAMETER, re.IGNORECASE)
# Not where its removal would leave a dot segment, and so another path.
_PATH_SESSION = re.compile(r"(?<!/\.)(?<!/\.\.);(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
_INDEX_FILES = ("index.html", "index.htm", "index.php", "default.aspx", "Default.aspx")
_ROUTE = re.compile(r"(!?)(/[^#]*)")
_ANY_ORIGIN = "http://route"
# Most references: a start that needs parsing, then a rest that parsing would leave as it is.
_ORDINARY_REFERENCE = re.compile(
    r"((?:https?:)?//[\w.:-]{1,260}+/|/|(?:\.\./){1,20}+|[#?]|(?=[\w~-]))"
    r"((?:[\w~-][\w.~+,=@%-]*+/?+)*+(?:[#?][\w.~+,=@%&/:;#?-]*+)?)",
    re.ASCII,
)
_LONGEST_REMEMBERED_BASE = 2_000


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute URL by the WHATWG rules, without credentials; None if it cannot be parsed."""
    parts = _ORDINARY_REFERENCE.fullmatch(reference)
    if parts and base and len(base) <= _LONGEST_REMEMBERED_BASE and is_web_url(base):
        start = _resolved_start(parts[1] or "./", base)
        return start and start + parts[2]
    return _parse(reference, base)


@lru_cache(maxsize=256)
def _resolved_start(start: str, base: str) -> str | None:
    """A page's hundreds of references share a few starts, and a call to the parser is slow."""
    return _parse(start, base)


def _parse(reference: str, base: str | None) -> str | None:
    try:
        href = normalize_url(reference) if base is None else join_url(base, reference)
    except ValueError:
        return None
    return _CREDENTIALS.sub("", href) if "@" in href else href


def is_web_url(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def url_key(url: str) -> str:
    """The identity of a resolved URL: the name under which it is stored and reported."""
    url = without_fragment(url)
    if not ("?" in url or "%" in url or ";" in url) or not is_web_url(url):
        return url
    address, _, query = _ESCAPE.sub(_normalise_escape, url).partition("?")
    address = _PATH_SESSION.sub("", address)
    kept = "&".join(p for p in query.split("&") if p and not _TRACKING_OR_SESSION.match(p))
    return f"{address}?{kept}" if kept else address


def route_of(url: str) -> str:
    """The `#/team` or `#!/team` by which a script chooses a page, evened out as a key is.

    Empty for any other fragment, and for `#/`, which is the document itself.
    """
    route = _ROUTE.match(url.partition("#")[2])
    if route is None:
        return ""
    path = url_key(f"{_ANY_ORIGIN}{route[2]}").removeprefix(_ANY_ORIGIN)
    return f"#{route[1]}{path}" if path != "/" else ""


def with_route_only(url: str) -> str:
    return without_fragment(url) + route_of(url)


def page_key(url: str) -> str:
    """`url_key`, for where a route is a page of its own."""
    return url_key(url) + route_of(url) if "#" in url else url_key(url)


def split_at_anchor(url: str) -> tuple[str, str, str]:
    """As `partition("#")`, but a route stays with its address."""
    return (url, "", "") if route_of(url) else url.partition("#")


def has_campaign_parameters(url: str) -> bool:
    return bool(_CAMPAIGN.search(without_fragment(url).partition("?")[2]))


def _normalise_escape(escape: re.Match[str]) -> str:
    # RFC 3986 section 6.2.2: only unreserved characters mean the same escaped and bare.
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def host_of(url: str) -> str:
    """Host and any port that is not the default, of a resolved http(s) URL."""
    return url.split("/", 3)[2]


def hostname_of(url: str) -> str:
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def after_origin(url: str) -> str:
    """The path, and any query and fragment."""
    return url.removeprefix(origin_of(url))


def site_of(url: str) -> str:
    """The host without `www.`: two URLs with the same one are on the same site."""
    return host_of(url).removeprefix("www.")


def twins_of(key: str) -> list[str]:
    """The addresses under which servers often give one page, this one too, the best name first."""
    address, mark, query = key.partition("?")
    parent, _, last = address.rpartition("/")
    folder = parent if not last or last in _INDEX_FILES else address.removesuffix(".html")
    names = [f"{folder}/", folder, *(f"{folder}/{name}" for name in _INDEX_FILES), f"{folder}.html"]
    return [name + mark + query for name in names]
