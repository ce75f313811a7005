import random

import numpy as np
import pytest
from built_crawl import SITE, BuiltCrawl
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from siteinsight.analysis import analyse, graph, pagerank


def solved_pagerank(size, edges):
    """The exact solution of the linear system, with no iteration."""
    moves = np.zeros((size, size))
    for source in range(size):
        targets = [to for start, to in edges if start == source] or list(range(size))
        moves[targets, source] = 1 / len(targets)
    return np.linalg.solve(np.eye(size) - 0.85 * moves, np.full(size, 0.15 / size))


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11))))
def test_both_methods_match_the_exact_solution(edges):
    matrix = np.zeros((12, 12), bool)
    for edge in edges:
        matrix[edge] = True
    exact = solved_pagerank(12, edges)
    for rank in (pagerank.rank_sparse, pagerank.rank_with_networkx):
        assert rank(csr_array(matrix)) == pytest.approx(exact, abs=1e-10)


@pytest.mark.parametrize("sparse_past", [0, pagerank.SPARSE_PAST_EDGES])
def test_which_links_count(tmp_path, monkeypatch, sparse_past):
    monkeypatch.setattr(pagerank, "SPARSE_PAST_EDGES", sparse_past)
    monkeypatch.setattr(graph, "_CHUNK_SOURCES", 2)
    with BuiltCrawl(tmp_path) as crawl:
        crawl.page("/", 0, ["/", "/a", "/old", "/b", "/loop", "/gone", "http://other.test/"])
        crawl.page("/a", 1, ["/old"])
        crawl.page("/b", 1, ["/c", "/older"])
        crawl.page("/c", 2)
        crawl.link("/a", "/c", count=3, nofollow=True)
        crawl.link("/unstored", "/c")
        crawl.url("/older", "redirect", target="/old")
        crawl.url("/old", "redirect", target="/copy")
        crawl.url("/copy", "duplicate", target="/a")
        crawl.link("/copy", "/b")
        crawl.url("/loop", "redirect", target="/pool")
        crawl.url("/pool", "redirect", target="/loop")
        analyse(crawl.db)
        analyse(crawl.db)

        assert not crawl.db.in_transaction
        exact = solved_pagerank(4, [(0, 1), (0, 2), (2, 3), (2, 1)])
        expected = dict(zip(["/", "/a", "/b", "/c"], exact, strict=True))
        assert crawl.column("pagerank") == pytest.approx(expected, abs=1e-9)
        assert crawl.column("inlinks") == {"/": 0, "/a": 3, "/b": 1, "/c": 4}
        home = f"{SITE}/"
        assert crawl.column("parent.url") == {"/": None, "/a": home, "/b": home, "/c": f"{SITE}/b"}


def test_order_of_arrival_changes_no_report(tmp_path):
    paths = [f"/{number:02}" for number in range(30)]
    results = []
    for seed in range(3):
        with BuiltCrawl(tmp_path / str(seed)) as crawl:
            for path in random.Random(seed).sample(paths, len(paths)):
                crawl.page(path, 1, ["/", "/deep", "/gone", *paths])
            crawl.page("/", 0, paths)
            crawl.page("/deep", 2)
            crawl.url("/gone", "http_error")
            results.append(crawl.reports())
            assert len({crawl.column("pagerank")[path] for path in paths}) == 1
            assert crawl.column("parent.url")["/deep"] == f"{SITE}/00"
    assert results[0] == results[1] == results[2]
