"""Where the commands print their results."""

import os
import sys
from typing import TextIO


def standard_output() -> TextIO:
    # Not `sys.stdout` itself: its encoding and line ends vary with the platform.
    return os.fdopen(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False)
