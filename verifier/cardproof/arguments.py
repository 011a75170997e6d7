"""Checks what callers pass to the public API, and turns it into plain values."""

import os
import reprlib
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Any

from cardproof.ir.setup import OptionValue
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError, Code, error


def wrong(name: str, wanted: str, value: object, hint: str = "") -> CardproofError:
    return error(Code.OPTION, f"`{name}` takes {wanted}, not {reprlib.repr(value)}", hint=hint)


def whole(name: str, value: Any) -> int:
    """Any type of number will do, such as NumPy's."""
    try:
        if int(value) == value:
            return int(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise wrong(name, "a whole number", value)


def whole_or_none(name: str, value: object) -> int | None:
    return None if value is None else whole(name, value)


def positive(name: str, value: object) -> int:
    if whole(name, value) < 1:
        raise wrong(name, "a whole number from 1 up", value)
    return whole(name, value)


def amount(name: str, value: Any) -> float:
    """Infinity stands for no limit."""
    is_number = isinstance(value, Real)
    if not (is_number and value >= 0):
        raise wrong(name, "a number from 0 up", value)
    return float(min(value, limits.LARGEST_NUMBER))


def text(name: str, value: object, hint: str = "") -> str:
    if not isinstance(value, str):
        raise wrong(name, "text", value, hint)
    return value


def file_name(name: str, value: object) -> str:
    found = os.fsdecode(value) if isinstance(value, str | bytes | os.PathLike) else None
    if found is None or "\0" in found:
        raise wrong(name, "a name or a path", value)
    return found


def path(value: object) -> Path:
    return Path(file_name("path", value))


def several(name: str, value: object) -> list[object]:
    """One text or path stands for a list of one."""
    if isinstance(value, str | bytes | os.PathLike):
        return [value]
    if not isinstance(value, Iterable):
        raise wrong(name, "a list", value)
    return list(value)


def options(value: Any) -> dict[str, OptionValue]:
    """The values come back as text, which is read as on a command line."""
    try:
        given = {} if value is None else dict(value)
    except (TypeError, ValueError):
        given = None
    if given is None or not all(isinstance(name, str) for name in given):
        raise wrong("options", "a dict of names and values", value)
    return {name: str(setting) for name, setting in given.items()}
