"""Who asks: another visitor may get another page under the same validators."""

import hashlib
from functools import lru_cache

from scrapy import Request

from siteinsight.crawl.plan import Plan
from siteinsight.crawl.recrawl.answers import Fields
from siteinsight.store.header_names import may_be_kept

# These differ from crawl to crawl for one visitor, and count where `Vary` names them.
_INCIDENTAL = {"cookie", "referer", "proxy-authorization"}
# A digest of a password is stored, so it must be slow to guess.
_ROUNDS = 200_000
# More can only be a middleware that signs each request, which no later one will match.
_MOST_SECRETS = 8


class Visitors:
    def __init__(self, plan: Plan) -> None:
        options = plan.options
        self._given = {name.lower() for name in options.headers}
        # The rotating agents are one visitor, who has a desktop browser.
        self._ignored = set() if options.user_agent else {"user-agent"} - self._given
        self._salt = plan.facts.identity["starts"].encode()
        self._secrets = [
            *options.headers.items(),
            *(options.login.fields.items() if options.login else ()),
            *((cookie.name, cookie.value) for cookie in plan.cookies),
        ]
        self._digests = {ascii([]): ""}
        self._digest = lru_cache(maxsize=64)(self._work_out)

    def digest(self, request: Request, answer_headers: Fields) -> str | None:
        """None if no other request can be known to get the same answer."""
        sent = tuple([(name, *values) for name, values in dict.items(request.headers)])
        return self._digest(sent, ",".join(answer_headers.get("Vary", ())))

    def _work_out(self, sent: tuple[tuple[bytes, ...], ...], vary: str) -> str | None:
        varies = {name.strip() for name in vary.lower().split(",")}
        if "*" in varies:
            return None
        left_out = self._ignored | (_INCIDENTAL - varies)
        public: list[object] = []
        secret: list[object] = list(self._secrets)
        for raw_name, *values in sorted(sent):
            if (name := raw_name.decode("latin-1").lower()) in left_out:
                continue
            is_public = name == "cookie" or (name not in self._given and may_be_kept(name))
            (public if is_public else secret).append((name, values))
        hidden = self._slow_digest(ascii(secret))
        return None if hidden is None else _quick_digest([public, hidden])

    def _slow_digest(self, secret: str) -> str | None:
        if secret not in self._digests and len(self._digests) <= _MOST_SECRETS:
            digest = hashlib.pbkdf2_hmac("sha256", secret.encode(), self._salt, _ROUNDS)
            self._digests[secret] = digest.hex()
        return self._digests.get(secret)


def cookies_digest(request: Request) -> str:
    return _quick_digest(sorted((request.headers.get("Cookie") or b"").split(b"; ")))


def _quick_digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=8).hexdigest()
