"""What the commands write: checks that come before the work, and JSON."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tallynet._support.files import FilePath
from tallynet.errors import Error

Inputs = Sequence[FilePath | None]


def check_outputs(outputs: Iterable[Path | None], inputs: Inputs = ()) -> None:
    """Refuses a file that has no folder, or that would replace an input or another output.

    None stands for an option that was not given.
    """
    taken: set[Path] = set()
    for output in filter(None, outputs):
        if not output.absolute().parent.is_dir():
            raise Error(f"there is no folder {output.parent} to write {output.name} in")
        if output.exists() and any(map(output.samefile, filter(None, inputs))):
            raise Error(f"{output} is an input, and would be replaced")
        if output.resolve() in taken:
            raise Error(f"two outputs would both be written to {output}")
        taken.add(output.resolve())


def make_folder(folder: Path, patterns: Iterable[str], inputs: Inputs) -> None:
    """Makes the folder for the files that match `patterns`, unless one of them is an input."""
    folder.mkdir(parents=True, exist_ok=True)
    for pattern in patterns:
        check_outputs(folder.glob(pattern), inputs)


def json_text(answer: Any, *, indent: int | None = 2, spell_infinity: bool = False) -> str:
    """JSON has no NaN or infinity. Both become null, unless infinity is spelt as "Infinity"."""

    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finite(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(finite, value)]
        if isinstance(value, float) and not math.isfinite(value):
            return json.dumps(value) if spell_infinity and math.isinf(value) else None
        return value

    return json.dumps(finite(answer), indent=indent)
