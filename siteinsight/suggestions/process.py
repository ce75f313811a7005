"""Choosing a crawl's links on another core. A line of JSON for each, then the pages unread."""

import gc
import os
import sys
from contextlib import closing
from itertools import chain
from pathlib import Path

import orjson

from siteinsight.child_process import end_with_parent
from siteinsight.store.db.sharing import open_shared
from siteinsight.suggestions.site_links import choose_site_links


def main() -> None:
    database, root = sys.argv[1:]
    if not os.read(0, 1):  # A byte comes when the analysis is committed.
        return
    end_with_parent()
    gc.set_threshold(50_000)  # It makes many objects, and few cycles.
    with closing(open_shared(database)) as db:
        links, unread = choose_site_links(db, Path(root))
    for line in chain(map(tuple, links), [unread]):
        sys.stdout.buffer.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    main()
