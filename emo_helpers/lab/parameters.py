"""Notebook parameters, which papermill passes on unchecked."""

import ast
import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from emo_helpers.errors import EmoError

PROFILES = ("quick", "full", "sample")
# The names under which `open_encoder` builds a tiny French or English encoder with random weights.
TINY_ENCODER, TINY_ENGLISH_ENCODER = "tiny", "tiny-en"
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def flag(name: str, value: Any) -> bool:
    """Read a yes or no. papermill passes `-p context false` as a string, which Python would take as true."""
    return _FLAGS[choice(name, str(value).lower(), _FLAGS)]


def choice(name: str, value: Any, allowed: Collection[str]) -> str:
    """Return `value` if it is one of `allowed`."""
    if not isinstance(value, str) or value not in allowed:
        raise EmoError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value


def count(name: str, value: Any, least: int = 1) -> int:
    """Return `value` if it is a whole number, `least` or more."""
    if type(value) is not int or value < least:
        raise EmoError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return value


def positive(name: str, value: Any) -> float:
    """Read a number above zero. YAML parameter files pass `1e-5` as a string."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 < number < math.inf:
        raise EmoError(f"{name} must be a number above 0, not {value!r}.")
    return number


def assigned(source: str) -> list[str]:
    """Return the names that a parameters cell sets."""
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Stop at a parameter that nothing would read."""
    if unknown := [name for name in given if name not in known]:
        raise EmoError(f"Unknown parameter: {', '.join(unknown)}. The parameters are: {', '.join(sorted(known))}.")


def check_injected(history: Sequence[str]) -> None:
    """Refuse a parameter that papermill injected and the cell before it, the parameters cell, lacks."""
    for declared, injected in zip(history, history[1:], strict=False):
        if injected.startswith("# Parameters\n") and "profile" in assigned(declared):
            refuse_unknown(assigned(injected), assigned(declared))
