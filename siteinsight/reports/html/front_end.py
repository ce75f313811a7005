"""The report's templates, styles and scripts, read from the package."""

import re
from graphlib import TopologicalSorter
from importlib.resources import files

_STYLES = ("base", "summary", "trend", "fixes", "lists", "structure", "page", "print")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:const|function\*?) (\w+))", re.MULTILINE)


def source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def style() -> str:
    return "".join(source(f"styles/{name}.css") for name in _STYLES)


def script() -> str:
    """A file on disk cannot import, so each module becomes a scope that hands on its exports."""
    modules: dict[str, str] = {}
    pending = ["main"]
    while pending:
        if (name := pending.pop()) not in modules:
            modules[name] = source(f"scripts/{name}.js")
            pending += _IMPORT.findall(modules[name])
    imports = {name: _IMPORT.findall(text) for name, text in modules.items()}
    return "".join(_scoped(modules[name]) for name in TopologicalSorter(imports).static_order())


def _scoped(module: str) -> str:
    exports = f"{{ {', '.join(name for _, name in _EXPORT.findall(module))} }}"
    body = _EXPORT.sub(r"\1", _IMPORT.sub("", module))
    return f"const {exports} = await (async () => {{\n{body}return {exports};\n}})();\n"
