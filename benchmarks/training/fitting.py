"""Fitting the classifier's two halves, and joining them in the form that the reader loads."""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.training.examples import Example, masked
from siteinsight.items import PAGE_TYPES
from siteinsight.reader.classifier.model import Model, Steps, Tree

# Every page is also shown without its structured data, its address, or both.
_MASKS = ((), ("declared", "shared"), ("address",), ("declared", "address"))
_MIN_SITES = {"address": 8, "title": 12, "markup": 20, "buttons": 15, "opening": 30}
# A word's weight costs more where words are many and say little.
_WORD_SCALE = {"address": 1.5, "title": 0.8, "markup": 0.5, "buttons": 0.5, "opening": 0.4}
_QUANTILES = (0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 0.95)
_INVERSE_PENALTY = 0.3
_BALANCE = 0.5
_TREE_SHARE = 0.5
_ROUNDS = 80
_LEARNING_RATE = 0.15
_MIN_WORD_WEIGHT = 0.02
_DIGITS = 3


def fit(examples: list[Example]) -> Model:
    rows, row_weights = _augmented(examples)
    kinds = np.array([row.kind for row in rows])
    weights = np.array(row_weights)
    weights *= (weights.sum() / len(PAGE_TYPES) / np.bincount(kinds, weights))[kinds] ** _BALANCE
    names = sorted({name for row in rows for name in row.observation.signals})
    values = np.array(
        [[row.observation.signals.get(name, 0) for name in names] for row in rows], dtype=float
    )
    model = _fit_tables(rows, names, values, kinds, weights)
    _add_trees(model, names, values, kinds, weights)
    return model


def _augmented(examples: list[Example]) -> tuple[list[Example], list[float]]:
    rows, weights = [], []
    for example in examples:
        masks = _MASKS if example.site else _MASKS[:1]
        rows += [masked(example, *mask) for mask in masks]
        weights += [1 / len(masks)] * len(masks)
    return rows, weights


def _vocabulary(rows: list[Example]) -> set[tuple[str, str]]:
    """The words that many sites use. One that names a site counts only on the other sites."""
    sites = defaultdict(set)
    for row in rows:
        for place, words in row.observation.words.items() if row.site else ():
            for word in words:
                sites[place, word].add(row.site)
    site_names = {part for row in rows if row.site for part in row.site.split(".")[-2:-1]}
    return {
        (place, word)
        for (place, word), found_on in sites.items()
        if len(found_on) >= _MIN_SITES[place] and word not in site_names
    }


def _fit_tables(
    rows: list[Example], names: list[str], values: Any, kinds: Any, weights: Any
) -> Model:
    vocabulary = _vocabulary(rows)
    vectorizer = DictVectorizer()
    words = vectorizer.fit_transform(
        {
            f"{place} {word}": _WORD_SCALE[place]
            for place, found in row.observation.words.items()
            for word in found
            if (place, word) in vocabulary
        }
        for row in rows
    )
    thresholds = [_thresholds(column) for column in values.T]
    above = np.hstack([values[:, [i]] > cuts for i, cuts in enumerate(thresholds)]).astype(float)
    regression = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    regression.fit(sparse.hstack([above, words], format="csr"), kinds, weights)
    coefficients = regression.coef_.T * (1 - _TREE_SHARE)
    bias = regression.intercept_ * (1 - _TREE_SHARE)

    steps: dict[str, Steps] = {}
    start = 0
    for name, cuts in zip(names, thresholds, strict=True):
        span = slice(start, start := start + len(cuts))
        # Measured from the average page, so that a score says what is unusual about this one.
        average = np.average(above[:, span], axis=0, weights=weights) @ coefficients[span]
        levels = np.vstack([np.zeros(len(PAGE_TYPES)), coefficients[span].cumsum(axis=0)])
        steps[name] = {"thresholds": cuts, "scores": _rounded(levels - average)}
        bias += average
    known: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for key, scores in zip(vectorizer.feature_names_, coefficients[start:], strict=True):
        place, word = key.split()
        if abs(scores).max() * _WORD_SCALE[place] >= _MIN_WORD_WEIGHT:
            known[place][word] = _rounded(scores * _WORD_SCALE[place])
    return {"bias": _rounded(bias), "steps": steps, "words": known, "trees": [], "temperature": 1}


def _thresholds(column: Any) -> list[float]:
    present = column[column > 0]
    cuts = np.quantile(present, _QUANTILES, method="lower") if len(present) else []
    return sorted({0.0, *(float(f"{cut:.3g}") for cut in cuts if cut < column.max())})


def _add_trees(model: Model, names: list[str], values: Any, kinds: Any, weights: Any) -> None:
    boosting = GradientBoostingClassifier(
        init="zero",
        n_estimators=_ROUNDS,
        learning_rate=_LEARNING_RATE,
        max_depth=4,
        min_samples_leaf=20,
        max_features=0.15,
        subsample=0.5,
        random_state=0,
    ).fit(values, kinds, weights)
    for kind, estimators in enumerate(boosting.estimators_.T):
        trees = [_export(estimator.tree_, 0, names) for estimator in estimators]
        model["trees"].append(trees)
        model["bias"][kind] = round(model["bias"][kind] + sum(tree[0] for tree in trees), _DIGITS)


def _export(tree: Any, node: int, names: list[str]) -> Tree:
    children = [tree.children_left[node], tree.children_right[node]]
    if children[0] < 0:
        return _rounded(tree.value[node, 0] * _LEARNING_RATE * _TREE_SHARE)
    low, high = (_export(tree, child, names) for child in children)
    mean = np.average([low[0], high[0]], weights=tree.weighted_n_node_samples[children])
    threshold = float(f"{tree.threshold[node]:.4g}")
    return [round(float(mean), _DIGITS), names[tree.feature[node]], threshold, low, high]


def _rounded(array: Any) -> list[Any]:
    rounded: list[Any] = np.round(array, _DIGITS).tolist()
    return rounded
