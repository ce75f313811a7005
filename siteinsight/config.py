"""Gathering the options from arguments, settings and `config.json`, and refusing bad ones."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from siteinsight.errors import OptionError, SiteInsightError
from siteinsight.option_types import without_credentials
from siteinsight.options import Options, names_of, setting_of
from siteinsight.store.atomic import replacing

CONFIG_FILE = Path("config.json")
_OPTION_OF_SETTING = {setting_of(option): option for option in Options.model_fields}


def resolve_options(arguments: Mapping[str, Any], settings: BaseSettings) -> Options:
    """Arguments beat `-s`, which beats `config.json`, which beats `settings.py` and defaults."""
    job = arguments.get("_job")
    values = {
        **({"output_dir": f"output/{job}"} if job else {}),
        **_options_in_settings(settings, "command"),
        **(_read_config() or {}),
        **_options_in_settings(settings, "cmdline"),
        **{name: value for name, value in arguments.items() if not name.startswith("_")},
    }
    options = validate(values)
    if not options.start_url and not options.url_file:
        raise OptionError(
            "No start URL was given; name the site to crawl, as in "
            "`scrapy crawl site -a start_url=https://example.com/` or `siteinsight crawl URL`."
        )
    return options


def save_config(flags: Mapping[str, Any], assignments: Iterable[str]) -> None:
    """Add the options given as flags, or as `-s NAME=VALUE`, to `config.json`."""
    settings = dict(assignment.partition("=")[::2] for assignment in assignments)
    given = {**_options_in_settings(BaseSettings(settings, "cmdline"), "cmdline"), **flags}
    if unsavable := settings.keys() - _OPTION_OF_SETTING.keys():
        raise OptionError(f"{min(unsavable)} is no option and cannot be saved; give it each run.")
    saved = _read_config()
    if saved is None:
        raise OptionError(
            f"{CONFIG_FILE} here holds no SiteInsight option, so it is another program's; "
            "run --save in another folder."
        )
    values = validate({**saved, **given}).model_dump(mode="json", exclude_unset=True)
    try:
        with replacing(CONFIG_FILE) as draft:
            draft.touch(mode=0o600)  # It may hold passwords.
            draft.write_text(json.dumps(values, indent=2, ensure_ascii=False) + "\n", "utf-8")
    except OSError as error:
        raise SiteInsightError(
            f"Cannot write {CONFIG_FILE} ({error.strerror}); run --save in a writable folder."
        ) from error


def validate(values: Mapping[str, Any]) -> Options:
    for name in values:
        _require_known(name, Options.model_fields, "option")
    values = {name: _tidied(name, value) for name, value in values.items()}
    try:
        return Options.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        option = str(fault["loc"][0])
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        shown = "That" if names_of(option).is_secret else without_credentials(repr(fault["input"]))
        raise OptionError(f"{shown} is not a valid {option}: {reason}.") from None


def _options_in_settings(settings: BaseSettings, lowest_priority: str) -> dict[str, Any]:
    for name in settings:
        if str(name).upper().startswith("SITEINSIGHT_") or name in Options.model_fields:
            _require_known(str(name), _OPTION_OF_SETTING, "setting")
    return {
        option: None
        if names_of(option).setting_zero_is_none and _is_zero(settings[name])
        else settings[name]
        for name, option in _OPTION_OF_SETTING.items()
        if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES[lowest_priority]
    }


def _is_zero(value: Any) -> bool:
    return re.fullmatch(r"0+(\.0*)?", str(value).strip()) is not None


def _tidied(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = value.strip()
    annotation = Options.model_fields[name].annotation
    may_be_none = type(None) in get_args(annotation)
    return None if may_be_none and value.lower() in {"", "none", "null"} else value


def _require_known(name: str, known: Iterable[str], kind: str) -> None:
    if name in known:
        return
    bare = name.lower().removeprefix("siteinsight_")
    containing = [option for option in Options.model_fields if bare in option.split("_")]
    (nearest,) = get_close_matches(bare, containing or Options.model_fields, n=1, cutoff=0)
    nearest = setting_of(nearest) if kind == "setting" else nearest
    raise OptionError(f"Unknown {kind} {without_credentials(name)!r}; did you mean {nearest}?")


def _read_config() -> dict[str, Any] | None:
    """The saved options; None if the file is another program's."""
    try:
        raw = CONFIG_FILE.read_bytes()
    except (FileNotFoundError, IsADirectoryError):
        return {}
    except OSError as error:
        raise OptionError(
            f"Cannot read {CONFIG_FILE} ({error.strerror}); fix its permissions or move it."
        ) from error
    try:
        content = json.loads(raw) if raw.strip() else {}
    except (ValueError, RecursionError) as error:
        if any(name.encode() in raw.lower() for name in Options.model_fields):
            raise OptionError(
                f"{CONFIG_FILE} is not valid UTF-8 JSON ({error}); correct or remove it."
            ) from error
        return None
    if not isinstance(content, dict):
        return None
    values = {name.strip().lower().replace("-", "_"): value for name, value in content.items()}
    if values and values.keys().isdisjoint(Options.model_fields):
        return None
    try:
        validate(values)
    except OptionError as error:
        raise OptionError(f"In {CONFIG_FILE}: {error}") from None
    return values
