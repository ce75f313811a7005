"""Reading a response as the options ask."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from siteinsight.items import PageType, Reading
from siteinsight.reader import read_document


@dataclass(frozen=True)
class PageReader:
    page_types: Sequence[PageType]
    type_overrides: Mapping[str, PageType]

    def read(self, url: str, body: bytes, content_type: str | None) -> Reading:
        for pattern, page_type in self.type_overrides.items():
            if re.search(pattern, url):
                reading = read_document(url, body, content_type, [page_type])
                reading.item.confidence = 1.0
                reading.item.evidence = [f"its URL matches {pattern} in type_overrides"]
                return reading
        return read_document(url, body, content_type, self.page_types)
