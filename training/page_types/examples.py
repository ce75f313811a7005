"""Pages as the classifier sees them, and copies that hide what the corpus is biased in."""

from typing import Any, NamedTuple
from unittest import mock

from siteinsight.items import PAGE_TYPES
from siteinsight.reader import page as reader
from siteinsight.reader.classifier import Classification
from siteinsight.reader.classifier.signals import Observation, observe
from training.corpus import Page

# What a page in a language that the model has no words for does not show.
WORDING = ("title", "headings", "text", "sales_talk", "calls_to_action", "discussion_words")


class Example(NamedTuple):
    observation: Observation
    kind: int
    # None for a generated page.
    site: str | None


def example_of(page: Page) -> Example:
    seen = []

    def record(*arguments: Any) -> Classification:
        seen.append(observe(*arguments[:4]))
        return Classification("other", 0, [], [], {})

    # Standing in for the classifier shows exactly what it is given, and needs no weights yet.
    with mock.patch.object(reader, "classify", record):
        reader.read_page(page.url, page.body)
    return Example(seen[0], PAGE_TYPES.index(page.label["type"]), page.label["site"])


def masked(example: Example, *prefixes: str) -> Example:
    """The example without the signals and words whose names start so."""
    signals, words = example.observation
    observation = Observation(
        {name: value for name, value in signals.items() if not name.startswith(prefixes)},
        {place: found for place, found in words.items() if not place.startswith(prefixes)},
    )
    return example._replace(observation=observation)
