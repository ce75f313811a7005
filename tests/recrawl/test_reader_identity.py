"""What tells one reader from the next."""

import shutil
import subprocess
import sys

from tests.harness import PROJECT_ROOT

_PRINT = "from siteinsight.reader.identity import *; print(code_digest(), reader_identity())"


def digests(*path):
    code = f"import sys; sys.path[:0] = {list(map(str, path))}; {_PRINT}"
    return subprocess.check_output([sys.executable, "-I", "-S", "-c", code]).split()


def test_it_changes_with_a_model_or_a_library_and_not_in_an_egg(tmp_path):
    source, libraries = tmp_path / "source", tmp_path / "libraries"
    unwanted = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(PROJECT_ROOT / "siteinsight", source / "siteinsight", ignore=unwanted)
    (libraries / "lxml-5.0.dist-info").mkdir(parents=True)
    others = [libraries, *(folder for folder in sys.path if folder.endswith("-packages"))]
    code, whole = digests(source, *others)

    egg = shutil.make_archive(tmp_path / "egg", "zip", source)
    assert digests(egg, *others) == [code, whole]

    (libraries / "lxml-5.0.dist-info").rename(libraries / "lxml-5.1.dist-info")
    same_code, other_whole = digests(source, *others)
    assert (same_code, other_whole != whole) == (code, True)

    with (package / "reader" / "classifier" / "weights.json").open("a") as model:
        model.write(" ")
    assert digests(source, *others)[0] != code
