"""Train the main-text scorer on a labelled corpus, or cross-validate it by site.

python -m training.main_text CORPUS_DIR             # writes the weights
python -m training.main_text CORPUS_DIR --folds 3   # prints word F1 on unseen sites
"""

import argparse
import gzip
import hashlib
import json
import re
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from siteinsight.reader import main_text
from siteinsight.reader.document import Document
from siteinsight.reader.main_text.features import Features, Floats, opening_words
from siteinsight.reader.main_text.layout import Layout
from siteinsight.reader.main_text.scorer import WEIGHTS_FILE, Network, Scorer
from siteinsight.reader.main_text.selection import select_lines
from siteinsight.reader.text import remove_code

LINES_A_PAGE = 100
# A word must be this widespread to get a weight, so that none stands for one site.
MIN_SITES = 15
WORD_FOLDS = 3
HIDDEN_UNITS = 32
EPOCHS = 8
SHINGLE = 3

Weights = dict[str, Any]


@dataclass
class Page:
    site: str
    type: str
    truth: str
    layout: Layout
    features: Features
    # Lines drawn in proportion to their length, as word F1 counts them, with their labels.
    sample: list[int]
    labels: list[bool]


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def word_f1(text: str, truth: str) -> float:
    got, want = Counter(words_of(text)), Counter(words_of(truth))
    return 2 * (got & want).total() / (got.total() + want.total() or 1)


def shingles(words: list[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(size)), strict=False))


def label_lines(layout: Layout, truth: str) -> list[bool]:
    """A line is main text if most of its word runs are in the truth; a repeat uses them up."""
    truth_words = words_of(truth)
    unused = Counter(shingles(truth_words, SHINGLE))
    lines = [words_of(line.text) for line in layout.lines]
    labels = [False] * len(lines)
    for index in sorted(range(len(lines)), key=lambda index: -len(lines[index])):
        runs = shingles(lines[index], SHINGLE)
        if 2 * sum(unused[run] > 0 for run in runs) > len(runs):
            labels[index] = True
            unused.subtract(runs)
    known = set(shingles(truth_words, SHINGLE))
    for index, words in enumerate(lines):
        if 0 < len(words) < SHINGLE:
            before = [word for line in lines[max(index - 2, 0) : index] for word in line[-2:]]
            after = [word for line in lines[index + 1 : index + 3] for word in line[:2]]
            runs = [tuple((before + words)[-SHINGLE:]), tuple((words + after)[:SHINGLE])]
            labels[index] = not known.isdisjoint(runs)
    return labels


def load_pages(corpus: Path) -> list[Page]:
    with gzip.open(corpus / "labels.jsonl.gz", "rt", encoding="utf-8") as rows:
        labels = [label for label in map(json.loads, rows) if label.get("main_content")]
    random = np.random.default_rng(0)
    pages = []
    for label in labels:
        body = gzip.decompress((corpus / "pages" / f"{label['id']}.html.gz").read_bytes())
        document = Document(label["url"] or "https://example.com/", body, None)
        remove_code(document.elements)
        layout = Layout(document.tree.body, document.elements)
        features = Features(layout) if layout.lines else None
        sample, marks = [], label_lines(layout, label["main_content"])
        if any(marks):
            shares = features.sizes / features.sizes.sum()
            sample = random.choice(len(marks), LINES_A_PAGE, p=shares).tolist()
        pages.append(
            Page(
                label["site"],
                label["type"],
                label["main_content"],
                layout,
                features,
                sample,
                [marks[index] for index in sample],
            )
        )
    return pages


def fold_of(page: Page, folds: int, purpose: str) -> int:
    return hashlib.sha256(f"{purpose}{page.site}".encode()).digest()[0] % folds


def line_terms(layout: Layout, index: int) -> Counter[tuple[str, str]]:
    line = layout.lines[index]
    terms = Counter(("words", word) for word in opening_words(line.text))
    box = line.box
    while box:
        words = layout.boxes[box].words
        for word in words:
            terms["names", word] += len(words) ** -0.5
        box = layout.boxes[box].parent
    return terms


def train_words(pages: list[Page]) -> list[Weights]:
    """Word weights fitted without each fold of sites in turn, and last with all of them."""
    rows, labels, counts, folds = [], [], [], []
    sites = defaultdict(set)
    for page in pages:
        for (index, label), count in Counter(zip(page.sample, page.labels, strict=True)).items():
            rows.append(line_terms(page.layout, index))
            labels.append(label)
            counts.append(count**0.5)
            folds.append(fold_of(page, WORD_FOLDS, "words"))
            for term in rows[-1]:
                sites[term].add(page.site)
    terms = sorted(term for term in sites if len(sites[term]) >= MIN_SITES)
    columns = {term: column for column, term in enumerate(terms)}
    cells = np.array(
        [(n, columns[t], v) for n, row in enumerate(rows) for t, v in row.items() if t in columns]
    )
    matrix = sparse.csr_matrix((cells[:, 2], cells[:, :2].T.astype(int)))
    matrix.resize(len(rows), len(terms))
    fitted = []
    for fold in range(WORD_FOLDS + 1):
        used = np.array(folds) != fold
        model = LogisticRegression(C=0.01, max_iter=60)
        model.fit(matrix[used], np.array(labels)[used], np.array(counts)[used])
        weights: Weights = {"names": {}, "words": {}}
        for (kind, word), weight in zip(terms, model.coef_[0].tolist(), strict=True):
            if abs(weight) >= 0.04:
                weights[kind][word] = round(weight, 2)
        fitted.append(weights)
    return fitted


def train_network(pages: list[Page], features: list[Floats]) -> Weights:
    rows = np.vstack([f.T[page.sample] for page, f in zip(pages, features, strict=True)])
    centre, spread = rows.mean(0), rows.std(0) + 1e-3
    model = MLPClassifier((HIDDEN_UNITS,), alpha=5, batch_size=512, max_iter=EPOCHS, random_state=0)
    labels = [label for page in pages for label in page.labels]
    model.fit(((rows - centre) / spread).astype(np.float32), labels)
    hidden = (model.coefs_[0].T / spread).round(4)
    return {
        "hidden": hidden.tolist(),
        "hidden_bias": (model.intercepts_[0] - hidden @ centre).round(4).tolist(),
        "output": model.coefs_[1][:, 0].astype(float).round(4).tolist(),
        "output_bias": round(float(model.intercepts_[1][0]), 4),
    }


def train(pages: list[Page]) -> Weights:
    # Training stops early on purpose: more epochs fit the training sites, not new ones.
    warnings.simplefilter("ignore", ConvergenceWarning)
    pages = [page for page in pages if page.sample]
    *held_out, words = train_words(pages)
    # The networks must learn how far word weights hold on sites that did not shape them.
    features = []
    for page in pages:
        unseen = held_out[fold_of(page, WORD_FOLDS, "words")]
        features.append(page.features.of_page(unseen["names"], unseen["words"]))
    first = train_network(pages, features)
    network = Network(first)
    features = [
        np.vstack([own, page.features.of_chances(network.chances(own))])
        for page, own in zip(pages, features, strict=True)
    ]
    return {**words, "first": first, "second": train_network(pages, features)}


def score(page: Page, scorer: Scorer) -> float:
    kept = zip(page.layout.lines, select_lines(page.layout, scorer), strict=True)
    return word_f1("\n".join(line.text for line, is_kept in kept if is_kept), page.truth)


def cross_validate(pages: list[Page], folds: int) -> dict[str, float]:
    scores = defaultdict(list)
    for fold in range(folds):
        scorer = Scorer(train([page for page in pages if fold_of(page, folds, "test") != fold]))
        for page in pages:
            if fold_of(page, folds, "test") == fold:
                scores[page.type].append(score(page, scorer))
                scores["all"].append(scores[page.type][-1])
    return {name: round(mean(values), 3) for name, values in sorted(scores.items())}


def main() -> None:
    parser = argparse.ArgumentParser(description="Train or cross-validate the main-text scorer.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--folds", type=int, help="cross-validate by site; write nothing")
    arguments = parser.parse_args()
    pages = load_pages(arguments.corpus)
    if arguments.folds:
        print(json.dumps(cross_validate(pages, arguments.folds)))
    else:
        weights = json.dumps(train(pages), separators=(",", ":"))
        Path(main_text.__file__).with_name(WEIGHTS_FILE).write_text(weights + "\n")


if __name__ == "__main__":
    main()
