"""A tree's elements by tag, from one walk."""

from collections import defaultdict

from selectolax.lexbor import LexborNode


class Elements:
    """As they were when it was made.

    A selector visits every node once for each tag that it lists, so four or five of those cost
    as much as this does.
    """

    def __init__(self, root: LexborNode | None) -> None:
        self._nodes = list(root.traverse()) if root else []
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
