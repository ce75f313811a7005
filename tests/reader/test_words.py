import re

import pytest

from siteinsight.words import SPACELESS_LETTERS, count_words


@pytest.mark.parametrize(
    ("text", "words"),
    [(None, 0), ("", 0), ("one two\nthree", 3), ("déjà vu", 2), ("바다 새", 2), ("海", 1)],
)
def test_words_between_spaces(text, words):
    assert count_words(text) == words


@pytest.mark.parametrize(
    "sentence",
    [
        "调查船沿着北岸前进。",
        "調査船は北の海岸に沿って進んだ。",
        "เรือแล่นไปตามชายฝั่ง",
        "ទូកបើកតាមឆ្នេរ",
    ],
)
def test_900_characters_without_spaces_are_hundreds_of_words(sentence):
    assert 150 < count_words((sentence * 900)[:900]) < 700


def test_latin_words_among_chinese_count_once_each():
    assert count_words("我用Python和Rust。") == count_words("我用和") + 2


def test_every_spaceless_letter_is_known_as_one():
    letters = re.findall(f"[{SPACELESS_LETTERS}]", "".join(map(chr, range(0x40000))))
    one_for_each_first_byte = {letter.encode()[0]: letter for letter in letters}
    assert all(count_words(letter * 50) >= 10 for letter in one_for_each_first_byte.values())
