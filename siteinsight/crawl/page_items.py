"""The page item as a user's pipelines see it, and as they leave it."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from typing import Any

from itemadapter import ItemAdapter
from itemadapter.adapter import AdapterInterface

from siteinsight.crawl.visit import OpenPage
from siteinsight.items import FORMAT_VERSION, PAGE_TYPES, PageItem, Reading

_FIELDS = [field.name for field in fields(PageItem)]
# What says which page this is and where it goes, whether or not a pipeline passes it on.
_ALWAYS_KEPT = ("type", "confidence", "evidence", "status", "fetched_at")


class PageItemAdapter(AdapterInterface):
    """Unlike the one for dataclasses, it lets a pipeline add a field."""

    @classmethod
    def is_item_class(cls, item_class: type) -> bool:
        return issubclass(item_class, PageItem)

    @classmethod
    def get_field_names_from_class(cls, item_class: type) -> list[str]:
        return [field.name for field in fields(item_class)]

    def __getitem__(self, name: str) -> Any:
        return vars(self.item)[name]

    def __setitem__(self, name: str, value: Any) -> None:
        vars(self.item)[name] = value

    def __delitem__(self, name: str) -> None:
        del vars(self.item)[name]

    def __iter__(self) -> Iterator[str]:
        yield from vars(self.item)

    def __len__(self) -> int:
        return len(vars(self.item))


ItemAdapter.ADAPTER_CLASSES.appendleft(PageItemAdapter)  # type: ignore[attr-defined]


def is_item_of(page: OpenPage, output: Any) -> bool:
    """The item itself, or what a spider middleware has made of it."""
    if output is page.reading.item:
        return True
    adapter = ItemAdapter(output) if ItemAdapter.is_item(output) else {}
    return "format_version" in adapter and adapter.get("url") == page.entry.key


def results_of_pipelines(
    item: Any, page: OpenPage, warn: Callable[[str], None]
) -> tuple[PageItem, Reading]:
    """What `content.json` is to hold, and what `crawl.db` is.

    A field that was left out is empty in the first. In the second it stays as it was read, so that
    the audit does not find a page without a title where a pipeline only saved space.
    """
    if not ItemAdapter.is_item(item):
        raise TypeError(f"an item pipeline returned {item!r:.50}; it must return the item")
    as_read, given = page.as_read, dict(vars(item) if type(item) is PageItem else ItemAdapter(item))
    if given.get("url", as_read.url) != as_read.url:
        warn("An item pipeline changed a page's url, which names the page and so is kept.")
    empty = PageItem(url=as_read.url, **{name: as_read[name] for name in _ALWAYS_KEPT})
    given |= {name: empty[name] for name in _FIELDS if name in given and given[name] is None}
    given |= {"url": as_read.url, "format_version": FORMAT_VERSION}
    if given.get("type", as_read.type) not in PAGE_TYPES:
        raise ValueError(f"type must be one of {', '.join(PAGE_TYPES)}, not {given['type']!r}")
    is_retyped = given.get("type", as_read.type) != as_read.type
    if is_retyped and given.get("evidence", as_read.evidence) == as_read.evidence:
        given |= {"confidence": 1.0, "evidence": ["an item pipeline set its type"]}
    published, recorded = empty, replace(as_read)
    vars(published).update(given)
    vars(recorded).update(given)
    reading = replace(page.reading, item=recorded)
    # By identity, so that setting the very type that it had counts too. A copy sets nothing.
    if is_retyped or (item is page.reading.item and recorded.type is not as_read.type):
        reading.possible_types = [recorded.type]
    if recorded.text != as_read.text:
        from siteinsight.reader import fingerprint  # Late: it imports NumPy.

        reading.text_hash = fingerprint.text_hash(recorded.text)
        reading.sketch = fingerprint.sketch(recorded.text)
    return published, reading
