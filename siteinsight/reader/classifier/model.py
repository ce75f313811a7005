"""The trained model: a table for each signal and word, plus small trees for how signals combine.

Every part adds to the five scores, so each score splits exactly into what each signal gave.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any, NamedTuple, TypedDict

import orjson

from siteinsight.reader.classifier.signals import Observation

# One number for each of PAGE_TYPES, in that order.
Scores = list[float]
# A leaf is [value]; a branch is [mean value, signal, threshold, at or below, above].
Tree = list[Any]


class Steps(TypedDict):
    thresholds: list[float]
    scores: list[Scores]


class Model(TypedDict):
    bias: Scores
    steps: dict[str, Steps]
    words: dict[str, dict[str, Scores]]
    trees: list[list[Tree]]
    temperature: float


class Weighing(NamedTuple):
    scores: Scores
    by_signal: dict[str, Scores]
    by_word: dict[tuple[str, str], Scores]


@cache
def shipped_model() -> Model:
    model: Model = orjson.loads(resources.files(__package__).joinpath("weights.json").read_bytes())
    return model


def weigh(model: Model, observation: Observation) -> Weighing:
    signals = defaultdict(float, observation.signals)
    by_signal = {
        name: steps["scores"][bisect_left(steps["thresholds"], signals[name])].copy()
        for name, steps in model["steps"].items()
    }
    for kind, trees in enumerate(model["trees"]):
        for node in trees:
            while len(node) > 1:
                value, name, threshold, low, high = node
                node = low if signals[name] <= threshold else high
                by_signal[name][kind] += node[0] - value
    by_word = {
        (place, word): known[word]
        for place, known in model["words"].items()
        for word in sorted(known.keys() & observation.words.get(place, ()))
    }
    parts = zip(model["bias"], *by_signal.values(), *by_word.values(), strict=True)
    return Weighing([sum(part) for part in parts], by_signal, by_word)


def probabilities(scores: Sequence[float], temperature: float) -> list[float]:
    top = max(scores)
    odds = [math.exp((score - top) / temperature) for score in scores]
    return [each / sum(odds) for each in odds]
