"""Choosing the lines that are main text, by two small networks trained on labelled pages."""

from functools import cache
from importlib import resources
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from siteinsight.reader.main_text.features import Features, Floats
from siteinsight.reader.main_text.layout import Layout

WEIGHTS_FILE = "weights.json"
# A larger product would wake a BLAS thread pool, which costs more than it saves.
_LINES_AT_ONCE = 56


class Network:
    """One hidden layer of rectified units, and a logistic output."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self._hidden = np.array(weights["hidden"], dtype=np.float32)
        self._hidden_bias = np.array(weights["hidden_bias"])[:, None]
        self._output = np.array(weights["output"])[:, None]
        self._output_bias = float(weights["output_bias"])

    def chances(self, features: Floats) -> Floats:
        columns = features.astype(np.float32)
        starts = range(0, columns.shape[1], _LINES_AT_ONCE)
        hidden = np.hstack([self._hidden @ columns[:, at : at + _LINES_AT_ONCE] for at in starts])
        active = np.maximum(hidden + self._hidden_bias, 0)
        chances: Floats = (
            1 + np.tanh(((active * self._output).sum(0) + self._output_bias) / 2)
        ) / 2
        return chances


class Scorer:
    def __init__(self, weights: dict[str, Any]) -> None:
        self._names, self._words = weights["names"], weights["words"]
        self._first, self._second = Network(weights["first"]), Network(weights["second"])

    def choose(self, layout: Layout) -> NDArray[np.bool_]:
        """The likeliest lines, as many as give the best expected F1; always at least one."""
        features = Features(layout)
        page = features.of_page(self._names, self._words)
        surroundings = features.of_chances(self._first.chances(page))
        chances = self._second.chances(np.vstack([page, surroundings]))
        order = np.argsort(-chances)
        hits = np.cumsum((chances * features.sizes)[order])
        expected_f1 = hits / (np.cumsum(features.sizes[order]) + hits[-1])
        chosen: NDArray[np.bool_] = chances >= chances[order[expected_f1.argmax()]]
        return chosen


@cache
def trained_scorer() -> Scorer:
    return Scorer(orjson.loads(resources.files(__package__).joinpath(WEIGHTS_FILE).read_bytes()))
