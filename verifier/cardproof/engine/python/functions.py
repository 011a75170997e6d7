"""Turns lines of generated Python into a function."""

from collections.abc import Callable
from typing import Any

from cardproof.engine import events
from cardproof.engine.python import groups, runtime

STATE = "v, m, q, w"
Function = Callable[..., Any]


def define(parameters: str, lines: list[str], constants: dict[object, str]) -> Function:
    namespace: dict[str, Any] = {**vars(runtime), "Shown": events.Shown, "Changed": events.Changed}
    namespace.update(subsets=groups.subsets, split=groups.split)
    namespace.update((name, value) for value, name in constants.items())
    try:
        exec("\n ".join([f"def function({parameters}):", *lines]), namespace)
    except SyntaxError as problem:
        # Python allows twenty loops one inside another, and nobody could wait for that many.
        if "too many" in problem.msg:
            raise runtime.TooMany from None
        raise
    function: Function = namespace["function"]
    return function
