"""A tree's elements by tag, from one walk."""

from collections import defaultdict

from selectolax.lexbor import LexborNode


class Elements:
    """As they were when it was made.

    A selector visits every node once for each tag that it lists, so four or five of those cost
    as much as this does.
    """

    def __init__(self, root: LexborNode | None) -> None:
        self._root = root
        self._walk()

    def _walk(self) -> None:
        self._nodes = list(self._root.traverse()) if self._root else []
        places: defaultdict[str | None, list[int]] = defaultdict(list)
        for place, node in enumerate(self._nodes):
            places[node.tag].append(place)
        self._places = places

    def count(self, *tags: str) -> int:
        return sum([len(self._places[tag]) for tag in tags])

    def tagged(self, *tags: str) -> list[LexborNode]:
        """In page order."""
        places = sorted([place for tag in tags for place in self._places[tag]])
        return [self._nodes[place] for place in places]

    def remove(self, *tags: str) -> None:
        """Take these out of the tree, and forget them and all that they hold."""
        nodes = self.tagged(*tags)
        for node in nodes:
            node.decompose(recursive=False)
        for tag in tags:
            self._places[tag].clear()
        if any(next(node.iter(), None) for node in nodes):
            self._walk()
