"""What kind of page this is, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from siteinsight.items import PAGE_TYPES, PageItem, PageType
from siteinsight.reader.classifier.evidence import strongest_reasons
from siteinsight.reader.classifier.model import probabilities, shipped_model, weigh
from siteinsight.reader.classifier.signals import observe
from siteinsight.reader.document import Document
from siteinsight.reader.main_text import MainContent
from siteinsight.reader.profile import signal_names
from siteinsight.reader.structured_data import StructuredData


class Classification(NamedTuple):
    type: PageType
    confidence: float
    evidence: list[str]
    # Each type's log odds, then each of `signal_names`.
    measures: list[float]
    # By the place where they were found.
    words: dict[str, set[str]]


def classify(
    document: Document,
    item: PageItem,
    data: StructuredData,
    content: MainContent,
    page_types: Sequence[PageType],
) -> Classification:
    """The likeliest of `page_types`, and the chance that it is right if one of them is."""
    model = shipped_model()
    observation = observe(document, item, data, content)
    weighing = weigh(model, observation)
    allowed = [kind for kind, name in enumerate(PAGE_TYPES) if name in page_types]
    best = max(allowed, key=weighing.scores.__getitem__)
    chances = probabilities([weighing.scores[kind] for kind in allowed], model["temperature"])
    reasons = strongest_reasons(observation.signals, weighing, best)
    measures = [score / model["temperature"] for score in weighing.scores]
    measures += [observation.signals.get(name, 0) for name in signal_names()]
    return Classification(
        PAGE_TYPES[best], round(max(chances), 2), reasons, measures, observation.words
    )
