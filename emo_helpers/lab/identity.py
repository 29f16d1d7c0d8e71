"""What makes two runs the same experiment: the system, its settings, and the content of its inputs."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

from emo_helpers.errors import EmoError

OWN_CORPUS = "own corpus"
Input = str | bytes | Path | None
# Settings that earlier versions stored, with the value that does what the code now always does.
_RETIRED = {"overlap": 0}


@dataclass(frozen=True)
class Experiment:
    """A system and its settings. `status` is reproduced, stand-in, ours, sample data or own corpus.

    `inputs` holds a hash of each thing that it learns from beside its corpus, or None for one that is not at hand.
    """

    system: str
    settings: dict[str, Any]
    status: str
    detail: str = ""
    inputs: dict[str, str | None] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    stored_as: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w .,+=()-]{0,80}", self.system):
            raise EmoError(f"A system's name becomes a folder's. Use letters, digits and hyphens, not {self.system!r}.")

    @property
    def name(self) -> str:
        """The name it is stored under, else its system and a hash, so that other settings never overwrite these."""
        described = json.dumps([self.settings, self.inputs] if self.inputs else self.settings, sort_keys=True)
        return self.stored_as or f"{self.system}-{digest(described)[:6]}"

    @property
    def standing(self) -> str:
        """What a figure from this experiment is, in words."""
        return f"{self.status} ({self.detail})" if self.detail else self.status

    def unknown_to(self, stored: "Experiment") -> list[str]:
        """Name the settings that did not exist when `stored` was run. It is taken to have had their defaults."""
        return [name for name in _flat(self.defaults) if name not in _flat(stored.settings)]

    def differences(self, stored: "Experiment") -> list[str]:
        """Name the settings and inputs in which `stored` is another experiment."""
        ours = _flat(self.settings) | _flat({"input": self.inputs})
        theirs = _flat(self.defaults) | _flat(stored.settings) | _flat({"input": stored.inputs})
        unchecked = [f"input {name}" for name, content in self.inputs.items() if content is None]
        names = [name for name in ours | theirs if name not in unchecked]
        return [name for name in names if ours.get(name, MISSING) != theirs.get(name, MISSING)]


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            found |= _flat(value, f"{prefix}{name} ")
        elif _RETIRED.get(name, MISSING) != value:
            found[prefix + name] = value
    return found


def settings_of(recipe: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the values of a dataclass, mapping or experiment as JSON holds them, and its dataclasses' defaults."""
    if isinstance(recipe, Experiment):
        return recipe.settings, recipe.defaults
    declared = fields(recipe) if is_dataclass(recipe) else ()
    values = {one.name: getattr(recipe, one.name) for one in declared} if declared else dict(recipe)
    defaults = {one.name: one.default for one in declared if one.default is not MISSING}
    defaults |= {one.name: one.default_factory() for one in declared if one.default_factory is not MISSING}
    for name, value in values.items():
        if is_dataclass(value):
            values[name], defaults[name] = settings_of(value)
    return json.loads(json.dumps(values)), json.loads(json.dumps(defaults, default=vars))


def digest(content: str | bytes | Path) -> str:
    """Return a short hash of a text, of bytes, or of what a file or a folder holds."""
    if isinstance(content, Path) and content.is_dir():
        return digest(" ".join(digest(path) for path in sorted(content.iterdir()) if path.is_file()))
    if isinstance(content, Path):
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:12]
