"""What the stages' descriptors and the built-in recipes say about themselves."""

import json
from typing import Any

from . import _native


class _Page(str):
    """Text that a prompt shows as it reads, and a notebook as Markdown."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return str(self)


def stages() -> dict[str, dict[str, Any]]:
    """Each stage's descriptor by its type, as `cellreel-cli stages --json` gives it."""
    return {stage["type"]: stage for stage in json.loads(_native.stages_as_json())}


def stage_help(stage: str) -> str:
    """What a stage does, and its parameters."""
    return _Page(_native.stage_help(stage))


def recipes() -> dict[str, str]:
    """What each built-in recipe is for, by its name."""
    return _native.recipes()
