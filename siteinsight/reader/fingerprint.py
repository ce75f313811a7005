"""Telling equal and nearly equal texts apart from others without keeping them.

A sketch is a one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's three-word phrases:
`SKETCH_BINS` little-endian 16-bit numbers, of which 0 marks an empty bin. Of the bins that either
of two sketches fills, the share that are equal estimates the texts' Jaccard similarity.
"""

import hashlib
import zlib

import numpy as np

SKETCH_BINS = 128
_FEWEST_WORDS = 30
# Past this many bytes a word, the script has no spaces, and characters stand in for words.
_LONGEST_MEAN_WORD = 30
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_EMPTY = np.uint64(2**64 - 1)


def text_hash(text: str | None) -> str | None:
    return hashlib.sha1(text.encode()).hexdigest()[:20] if text else None


def sketch(text: str | None) -> bytes | None:
    """None for a text too short to compare."""
    encoded = (text or "").encode().lower()
    words = encoded.split()
    if text and len(encoded) > _LONGEST_MEAN_WORD * len(words):
        tokens = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)
    else:
        tokens = np.fromiter(map(zlib.crc32, words), np.uint64, len(words))
    if len(tokens) < _FEWEST_WORDS:
        return None
    phrases = tokens[:-2] * _MIXERS[0] + tokens[1:-1] * _MIXERS[1] + tokens[2:] * _MIXERS[2]
    phrases = (phrases ^ (phrases >> 32)) * _MIXERS[0]
    phrases ^= phrases >> 29
    least = np.full(SKETCH_BINS, _EMPTY)
    np.minimum.at(least, phrases % SKETCH_BINS, phrases)
    return np.where(least == _EMPTY, 0, (least >> 16) % 0xFFFF + 1).astype("<u2").tobytes()
