"""Reading a sitemap back, and checking it against the schemas of sitemaps.org."""

import pytest
from lxml import etree

from tests.harness import PROJECT_ROOT

STANDARDS = PROJECT_ROOT.parent / "shared" / "standards"


def entries(path):
    """Each `loc` with its `lastmod`, in order."""
    root = etree.parse(path).getroot()
    return {entry.findtext("{*}loc"): entry.findtext("{*}lastmod") for entry in root}


def validate(path, schema="sitemap.xsd"):
    if not (STANDARDS / schema).exists():
        pytest.skip("the sitemap schemas are not here")
    etree.XMLSchema(file=STANDARDS / schema).assertValid(etree.parse(path))
