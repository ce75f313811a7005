"""The audit: rules, by topic, and the findings that they give."""

import sqlite3

from siteinsight.analysis.audit import content, indexing, links, media, products, titles
from siteinsight.analysis.audit.findings import record_findings
from siteinsight.analysis.audit.rule import Rule

__all__ = ["RULES", "Rule", "run_audit"]

RULES: dict[str, Rule] = {
    rule.id: rule
    for topic in (links, media, indexing, titles, content, products)
    for rule in topic.RULES
}


def run_audit(db: sqlite3.Connection) -> None:
    """Refill `rule_result`, `finding` and `finding_page`, and commit. Needs `analyse`."""
    with db:
        record_findings(db, RULES.values())
