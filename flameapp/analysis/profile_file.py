"""Profiles as TOML files."""

import difflib
import json
import os
import tomllib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from flameapp.addresses import without_password
from flameapp.analysis.profile import PRESETS, Profile
from flameapp.errors import ProfileError, reading_text

FORMAT = 1
MAX_BYTES = 1 << 20


def load_profile(name: str | PathLike[str]) -> Profile:
    """A preset by its name, or a TOML file. What a file leaves out keeps its default."""
    if isinstance(name, str) and name in PRESETS:
        return PRESETS[name]
    path = Path(name)
    if not (path.suffix or os.path.lexists(path)):
        raise ProfileError(f"{path}: no such profile; the presets are {' and '.join(PRESETS)}")
    try:
        with reading_text(path, ProfileError, MAX_BYTES):
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ProfileError(f"{path} is not valid TOML: {error}") from error
    if not settings:
        raise ProfileError(f"{path} holds no settings")
    if (version := settings.pop("format", FORMAT)) != FORMAT:
        raise ProfileError(f"{path}: format is {version!r}, and this version of flameapp reads format {FORMAT}")
    profile = parse_profile({"name": path.stem} | settings, str(path))
    for section, weights in (("detector", profile.detector.weights), ("safety", profile.safety.weights)):
        if Path(weights).suffix:  # a file, which is found from the profile's own folder
            profile = changed(profile, section, weights=str(path.parent.absolute() / weights))
    return profile


def parse_profile(settings: dict[str, Any], origin: str) -> Profile:
    try:
        return Profile.model_validate(settings)
    except ValidationError as error:
        raise ProfileError(f"{origin}: " + "; ".join(_explain(fault) for fault in error.errors()[:3])) from None


def changed(profile: Profile, section: str, **values: Any) -> Profile:
    """A checked copy with other values in one section."""
    settings = profile.model_dump()
    settings[section] |= values
    return parse_profile(settings, profile.name)


def _explain(fault: ErrorDetails) -> str:
    key = ".".join(part for part in fault["loc"] if isinstance(part, str))
    if fault["type"] == "extra_forbidden":
        known = [*Profile.model_fields, *_keys()]
        misplaced = [name for name in known if name.rpartition(".")[2] == fault["loc"][-1]]
        close = misplaced or difflib.get_close_matches(key, known, 1)
        return f"unknown key {key}" + (f" (did you mean {close[0]}?)" if close else "")
    message = fault["msg"].removeprefix("Input ").removeprefix("Value error, ").replace("tuple", "list")
    return f"{key} = {without_password(_toml(fault['input'])):.60}: {message}"


def _sections(profile: Profile) -> Iterator[tuple[str, BaseModel]]:
    return ((name, section) for name, section in profile if isinstance(section, BaseModel))


def _keys() -> list[str]:
    return [f"{name}.{key}" for name, section in _sections(Profile()) for key, _ in section]


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)  # TOML spells these values as JSON does


def profile_text(profile: Profile) -> str:
    """Every setting, each with what it means."""
    lines = [f"format = {FORMAT}", f"name = {_toml(profile.name)}"]
    for name, section in _sections(profile):
        lines += ["", f"[{name}]"]
        for key, value in section:
            lines.append(f"{f'{key} = {_toml(value)}':<32}  # {type(section).model_fields[key].description}")
    return "\n".join(lines) + "\n"


def differences(old: Profile, new: Profile) -> list[str]:
    return [
        without_password(f"{name}.{key}: {_toml(before)} to {_toml(after)}")
        for name, section in _sections(new)
        for key, after in section
        if (before := getattr(getattr(old, name), key)) != after
    ]
