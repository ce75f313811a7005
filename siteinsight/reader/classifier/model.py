"""The trained model: each signal and each known word adds to the five types' scores."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Literal, NamedTuple, TypedDict

import orjson

from siteinsight.reader.classifier.signals import SHORT_PAGE_CHARACTERS, Observation

# One number for each of PAGE_TYPES, in that order.
Scores = list[float]
# A price or a picture means more on a page with little else, so short pages have their own scores.
Length = Literal["short", "long"]


class Steps(TypedDict):
    thresholds: list[float]
    short: list[Scores]
    long: list[Scores]


class Model(TypedDict):
    bias: dict[Length, Scores]
    steps: dict[str, Steps]
    words: dict[str, dict[str, Scores]]
    temperature: float


class Weighing(NamedTuple):
    scores: Scores
    by_signal: dict[str, Scores]
    by_word: dict[tuple[str, str], Scores]


@cache
def shipped_model() -> Model:
    model: Model = orjson.loads(resources.files(__package__).joinpath("weights.json").read_bytes())
    return model


def length_of(observation: Observation) -> Length:
    return "short" if observation.signals.get("characters", 0) < SHORT_PAGE_CHARACTERS else "long"


def weigh(model: Model, observation: Observation) -> Weighing:
    length = length_of(observation)
    by_signal = {
        name: steps[length][bisect_left(steps["thresholds"], observation.signals.get(name, 0))]
        for name, steps in model["steps"].items()
    }
    by_word = {
        (place, word): known[word]
        for place, known in model["words"].items()
        for word in sorted(known.keys() & observation.words.get(place, ()))
    }
    parts = zip(model["bias"][length], *by_signal.values(), *by_word.values(), strict=True)
    return Weighing([sum(part) for part in parts], by_signal, by_word)


def probabilities(scores: Sequence[float], temperature: float) -> list[float]:
    top = max(scores)
    odds = [math.exp((score - top) / temperature) for score in scores]
    return [each / sum(odds) for each in odds]
