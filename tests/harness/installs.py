"""Copies of the project, and Pythons that have its dependencies but not the project itself."""

import shutil
import sysconfig
import venv
from pathlib import Path

from tests.harness.process import PROJECT_ROOT


def copy_project(destination):
    """Builds write into the source tree, so they get one of their own."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PROJECT_ROOT / "siteinsight", destination / "siteinsight", ignore=ignore)
    for file in PROJECT_ROOT.iterdir():
        if file.is_file() and file.name not in (".git", "config.json"):
            shutil.copy(file, destination)
    return destination


def python_without_project(folder):
    """Make a virtual environment that borrows this one's packages; return its interpreter."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": str(folder)}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "siteinsight" not in entry.name and entry.name != "__pycache__":
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def package_files(project):
    """Every file of the package, as an archive names it."""
    files = (path for path in (project / "siteinsight").rglob("*") if path.is_file())
    return {path.relative_to(project).as_posix() for path in files}
