"""Which findings of two crawls are the same fault."""

from collections import Counter, defaultdict

from siteinsight.audit.comparison.counterparts import Counterparts
from siteinsight.audit.comparison.crawl import Finding
from siteinsight.urls import split_at_anchor

_BY_NAME = "SELECT id FROM temp.finding_name WHERE rule = ? AND url = ?"
_GROUPS = """
SELECT f.id, f.pages, f.url, p.page_id FROM finding f CROSS JOIN url u
ON u.url = iif(f.rule = 'broken_fragment', substr(f.url, 1, instr(f.url, '#') - 1), f.url)
CROSS JOIN finding_page own ON own.finding_id = f.id AND own.page_id = u.id
CROSS JOIN finding_page p ON p.finding_id = f.id WHERE f.rule = ?
"""


class Matching:
    """A rule and a URL name a fault, but a group is named after its first page, which may leave.

    So groups of one rule are also the same when they share half of the smaller one's pages.
    """

    def __init__(self, counterparts: Counterparts) -> None:
        self._counterparts = counterparts
        self._own, self._other = counterparts.own, counterparts.other
        self._other.db.executescript(
            "CREATE TEMP TABLE IF NOT EXISTS finding_name AS SELECT rule, url, id FROM finding;"
            "CREATE INDEX IF NOT EXISTS temp.finding_by_name ON finding_name (rule, url, id)"
        )
        self._groups: dict[str, dict[tuple[str, int], list[tuple[int, int]]]] = {}

    def namesakes(self, finding: Finding) -> set[int]:
        """The ids of the other crawl's findings with this rule and URL."""
        urls = {finding.url, self._counterparts.url(finding.url)}
        return {found for url in urls for found in self._other.column(_BY_NAME, finding.rule, url)}

    def matches(self, finding: Finding) -> set[int]:
        """The ids of all the other crawl's findings that are this fault."""
        return self.namesakes(finding) | self._overlapping(finding)

    def is_ignored(self, finding: Finding) -> bool:
        """Whether the other crawl found it too, and ignored it."""
        _, mark, fragment = split_at_anchor(finding.url)
        urls = [finding.url]
        if self._other.has("SELECT 1 FROM ignored_finding WHERE rule = ?", finding.rule):
            urls += [url + mark + fragment for url in self._own.members_of(finding)]
        return any(self._other.ignores(finding.rule, self._counterparts.url(url)) for url in urls)

    def _overlapping(self, finding: Finding) -> set[int]:
        fragment = split_at_anchor(finding.url)[2]
        shared: Counter[tuple[int, int]] = Counter()
        for url in self._own.members_of(finding):
            there = self._counterparts.url(url)
            for page_id in self._other.column("SELECT id FROM url WHERE url = ?", there):
                shared.update(self._groups_of(finding.rule).get((fragment, page_id), ()))
        return {found for (found, size), n in shared.items() if 2 * n >= min(size, finding.pages)}

    def _groups_of(self, rule: str) -> dict[tuple[str, int], list[tuple[int, int]]]:
        """By fragment and page, the id and size of the other crawl's groups."""
        if rule not in self._groups:
            groups = self._groups[rule] = defaultdict(list)
            for found, size, url, page_id in self._other.db.execute(_GROUPS, (rule,)):
                groups[split_at_anchor(url)[2], page_id].append((found, size))
        return self._groups[rule]
