"""Frozen specifications, and messages that name the file, the key and the fix."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.files import existing_file, read_text

_BACKSLASH_HINT = r"Put a Windows path or a pattern in single quotes, as in 'C:\SIMULIA', so that its backslashes stay."
_BAD_ESCAPE = re.compile(r"Unescaped '\\'|Invalid hex value|Escaped character")  # tomllib's words
_ESCAPED_PATH = re.compile(r"[A-Za-z]:[\b\t\n\f\r]\S")  # "C:\temp" is valid TOML, but holds a tab


class Spec(BaseModel):
    """A specification that cannot change once checked, and in which unknown keys are errors."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            for key in data:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'. {did_you_mean(key, cls.model_fields)}")
        return data

    @classmethod
    def checked(cls, data: Mapping[str, Any], source: object = None) -> Self:
        """Validate, and report the first problem as an `InputError` that starts with `source`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            problem = _describe(error.errors()[0])
            raise InputError(problem if source is None else f"{source}: {problem}") from None


def _describe(error: ErrorDetails) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"])[1:]
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = "this key is missing. Add it."
    else:
        problem = f"{error['msg'].replace('Input should', 'it should')}, not {error['input']!r}."
    return f"{key}: {problem}" if key else problem


def read_toml(path: Path, newest_version: int) -> dict[str, Any]:
    """The file's tables. A file without `format_version` is of version 1."""
    try:
        data = tomllib.loads(read_text(existing_file(path)))
    except tomllib.TOMLDecodeError as error:
        problem = f"{path}: this is not valid TOML: {error}."
        raise InputError(f"{problem} {_BACKSLASH_HINT}" if _BAD_ESCAPE.match(str(error)) else problem) from None
    for text in filter(_ESCAPED_PATH.match, _texts_in(data)):
        raise InputError(f"{path}: in {text!r}, a backslash was read as a control character. {_BACKSLASH_HINT}")
    return without_version(data, newest_version, path)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def without_version(data: dict[str, Any], newest_version: int, path: Path) -> dict[str, Any]:
    version = data.pop("format_version", 1)
    if version not in range(1, newest_version + 1):
        raise InputError(
            f"{path}: format_version is {version!r}, and this fusionline reads up to {newest_version}. "
            "Upgrade fusionline."
        )
    return data
