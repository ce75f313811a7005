"""The start URLs: where they land, and why they gave no page."""

import logging

from siteinsight.crawling import failures
from siteinsight.crawling.policy import ROBOTS_UNREACHABLE
from siteinsight.crawling.run import CrawlRun
from siteinsight.crawling.scope import Scope
from siteinsight.store.frontier import Entry
from siteinsight.store.outcomes import Outcome
from siteinsight.urls import host_of, hostname_of, origin_of, resolve, site_of, url_key

_REMEDIES: dict[str, str] = {
    failures.NO_SUCH_HOST: "check its spelling and your network",
    failures.REFUSED: "check the address and port, and that the server is running",
    failures.BAD_CERTIFICATE: "mend the certificate, or set verify_certificates=false",
    failures.NO_TLS: "check whether the address should begin with http://",
    failures.TIMED_OUT: "check the address, or raise timeout",
    ROBOTS_UNREACHABLE: "mend robots.txt, or set robots_unreachable=allow",
    Outcome.QUEUED: "raise the limit that ended the crawl",
    Outcome.ROBOTS: "allow the user agent SiteInsight in robots.txt, or start at an allowed page",
    Outcome.BLOCKED: "give credentials with auth or headers, or have the site let the crawler in",
    Outcome.THROTTLED: "try again later, or set a delay",
    Outcome.FILE: "start at an HTML page",
    Outcome.REDIRECT: "set follow_redirects=true, or start there",
}


def fall_back_to_http(run: CrawlRun, failed: Entry, cause: str) -> bool:
    """Try http for a start URL that was typed with no scheme; False if this is none."""
    start = next((s for s in run.starts if not s.has_scheme and url_key(s.url) == failed.key), None)
    if start is None:
        return False
    if cause == failures.BAD_CERTIFICATE:
        has_secrets = start.credentials or run.options.auth or run.options.headers
        # A port that speaks TLS will not speak http, and a forged certificate must win no secrets.
        if has_secrets or host_of(start.url) != hostname_of(start.url):
            return False
        run.note(f"{failed.key} was not used, since {cause}; http is tried instead.")
    plain_url = resolve(start.url.replace("https", "http", 1)) or start.url
    run.facts.start_urls = [
        url_key(plain_url) if url == failed.key else url for url in run.facts.start_urls
    ]
    run.frontier.settle(failed.id, Outcome.UNCHECKED, f"https failed ({cause}), so http was used")
    run.frontier.add_start(plain_url)
    return True


def settle_scope(run: CrawlRun, landed: Entry) -> None:
    """Move the scope to where a start URL's redirects have ended."""
    for typed in run.facts.start_urls:
        if (
            origin_of(typed) != origin_of(landed.key)
            and run.frontier.end_of(typed)[0] == landed.key
        ):
            run.note(f"{typed} leads to {landed.key}, so that site is crawled.", logging.INFO)
            ends = (run.frontier.end_of(url) for url in run.facts.start_urls)
            run.facts.sites = sorted(
                {
                    site_of(end if outcome in {Outcome.PAGE, Outcome.QUEUED} else url)
                    for url, (end, outcome, _) in zip(run.facts.start_urls, ends, strict=True)
                }
            )
            run.policy.scope = Scope(run.facts.sites, run.options)
            run.frontier.reconsider(Outcome.EXTERNAL, Outcome.QUEUED)


def why_no_page(run: CrawlRun) -> str:
    url, outcome, detail = run.frontier.end_of(
        [*run.facts.start_urls, url_key(run.starts[0].url)][0]
    )
    remedy = _REMEDIES.get(detail or "") or _REMEDIES.get(outcome, "check the address in a browser")
    if run.options.proxy_url and outcome == Outcome.FAILED:
        remedy += ", and check proxy_url"
    return f"Could not crawl {url}: {detail}; {remedy}."
