"""Reading and changing single fields of `content.json`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from siteinsight.store.files.content_fields import ContentFields
from siteinsight.store.files.page_folders import content_json

NAMES = st.sampled_from(["type", "text", "template", "evidence", "links"])
TEXTS = st.sampled_from(["", "a,", "[", '\n  "type": 1,\n  ]', "é\u2028\\"])
VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)
CONTENTS = st.dictionaries(NAMES, VALUES)
LAYOUTS = [
    content_json,
    lambda content: json.dumps(content).encode(),
    lambda content: json.dumps(content, indent=4).encode() + b"\n",
    lambda content: content_json(content).replace(b"\n", b"\r\n"),
]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(CONTENTS, CONTENTS, NAMES, st.sampled_from(LAYOUTS))
def test_it_does_what_parsing_the_whole_would(content, changes, name, laid_out):
    fields = ContentFields(laid_out(content))
    assert (name in fields, fields.get(name)) == (name in content, content.get(name))
    assert fields.updated(changes) == content_json(content | changes)


@pytest.mark.parametrize("edited", [b"[\n    1]", b"[1\n  ]", b"\n    [1]", b'[1], "mine": 2'])
def test_a_field_that_was_edited_by_hand_costs_no_other(edited):
    stored = b'{\n  "evidence": %b,\n  "links": [\n    3\n  ]\n}\n' % edited
    fields = ContentFields(stored)
    assert fields.get("evidence") == [1]
    assert json.loads(fields.updated({"evidence": []})) == json.loads(stored) | {"evidence": []}


@pytest.mark.parametrize(
    "stored", [b"", b"[]", b'{\n  "text": "cut', b'{\n  "text": [\n}\n', b'{\n  "text": \xff\n}\n']
)
def test_damage_is_told(stored):
    with pytest.raises(ValueError):
        ContentFields(stored).get("text")
