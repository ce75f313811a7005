"""PageRank: by networkx, and on large sites by the same iteration on a sparse matrix."""

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

DAMPING = 0.85
# networkx needs about 400 bytes an edge, and the sparse matrix 13.
SPARSE_PAST_EDGES = 250_000

# On the change in all scores together. It shrinks by `DAMPING` or more a round, so 175 reach it.
_TOLERANCE = 1e-12
_MAX_ROUNDS = 500
# Digits beyond these are noise, which would split pages that are truly tied.
_SIGNIFICANT_DIGITS = 10


def pagerank(links: "csr_array[np.bool_]") -> list[float]:
    """The score of each page, where `links[a, b]` is set if a links to b."""
    if links.shape[0] == 0:
        return []
    rank = rank_sparse if links.nnz > SPARSE_PAST_EDGES else rank_with_networkx
    return [float(f"{score:.{_SIGNIFICANT_DIGITS}g}") for score in rank(links)]


def rank_with_networkx(links: "csr_array[np.bool_]") -> list[float]:
    size = links.shape[0]
    sources, targets = links.nonzero()
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from(zip(sources.tolist(), targets.tolist(), strict=True))
    # networkx multiplies its tolerance by the number of nodes.
    scores = nx.pagerank(
        graph, alpha=DAMPING, tol=_TOLERANCE / size, max_iter=_MAX_ROUNDS, weight=None
    )
    return [scores[page] for page in range(size)]


def rank_sparse(links: "csr_array[np.bool_]") -> list[float]:
    size = links.shape[0]
    outlinks = np.diff(links.indptr)
    dead_ends = outlinks == 0
    shares = np.repeat(1 / np.maximum(outlinks, 1), outlinks)
    inflow = csr_array((shares, links.indices, links.indptr), shape=(size, size)).T
    scores = np.full(size, 1 / size)
    for _ in range(_MAX_ROUNDS):
        previous = scores
        # A page with no links spreads its score over all pages.
        spread = (DAMPING * previous[dead_ends].sum() + 1 - DAMPING) / size
        scores = DAMPING * (inflow @ previous) + spread
        if np.abs(scores - previous).sum() < _TOLERANCE:
            break
    return [float(score) for score in scores]
