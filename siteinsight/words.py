"""Counting the words of a text in any script."""

import re

# Scripts that put no spaces between words, and about how many of their characters make one.
_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_THAI_LAO = "\u0e01-\u0eff"
_TIBETAN_MYANMAR_KHMER = "\u0f00-\u109f\u1780-\u17ff"
_CHARACTERS_A_WORD = {_HAN: 1.6, _KANA: 2.2, _THAI_LAO: 4.5, _TIBETAN_MYANMAR_KHMER: 5.0}
SPACELESS_LETTERS = "".join(_CHARACTERS_A_WORD)
_RUNS = [(re.compile(f"[{script}]+"), size) for script, size in _CHARACTERS_A_WORD.items()]
_SPACELESS = re.compile(f"[{SPACELESS_LETTERS}]+")
# What those letters begin with in UTF-8. Looking for a byte is many times faster than the pattern.
_FIRST_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xef\xf0"


def count_words(text: str | None) -> int:
    """Of a text with one space or line break between words, as the reader leaves it.

    In scripts without spaces it is an estimate, from the usual length of their words.
    """
    if not text:
        return 0
    if text.isascii() or not _has_spaceless(text):
        # Splitting is slow.
        return text.count(" ") + text.count("\n") + 1
    estimate = sum(sum(map(len, runs.findall(text))) / size for runs, size in _RUNS)
    others = sum(any(map(str.isalnum, word)) for word in _SPACELESS.sub(" ", text).split())
    return max(round(estimate), 1) + others


def _has_spaceless(text: str) -> bool:
    may_have = any(map(text.encode(errors="ignore").__contains__, _FIRST_BYTES))
    return may_have and bool(_SPACELESS.search(text))
