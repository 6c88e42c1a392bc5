"""The finished pieces of an experiment, kept on disk so that it can resume."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tallynet._support.files import open_to_replace
from tallynet.errors import FormatError, ModelError
from tallynet.experiments.protocol import Protocol, Row

_FORMAT_VERSION = 1


class Checkpoints:
    """`experiment.json` holds the protocol, and `parts/` one file for each finished task."""

    def __init__(self, folder: Path, protocol: Protocol, tasks: list[tuple[int, range]]) -> None:
        self._parts = folder / "parts"
        marker = folder / "experiment.json"
        # A game does not depend on how many there are, so a run may be extended.
        settings = {"format_version": _FORMAT_VERSION, **asdict(protocol)}
        del settings["games"]
        if marker.exists():
            saved = _read(marker, dict)
            for name, value in settings.items():
                if saved.get(name) != value:
                    raise ModelError(
                        f"{folder} holds an experiment with {name} {saved.get(name)}, not {value}; "
                        "repeat its options or choose another folder"
                    )
        else:
            for pattern in ("parts", "steps.csv", "summary.csv", "fits.csv", "figure-?.png"):
                for path in folder.glob(pattern):
                    raise ModelError(f"{path} would be overwritten; choose another folder")
            folder.mkdir(parents=True, exist_ok=True)
            _write(marker, settings)
        self._parts.mkdir(exist_ok=True)
        # Release 0.1.0 measured the rank-one method without a ridge. Its parts are used only if
        # they are all there, so that no table averages the errors of two methods.
        self._ending = ".json"
        if not all(self.has(*task) for task in tasks):
            self._ending = "-ridge.json"

    def has(self, game: int, steps: range) -> bool:
        return self._path(game, steps).exists()

    def save(self, game: int, steps: range, rows: list[Row]) -> None:
        _write(self._path(game, steps), rows)

    def load(self, game: int, steps: range) -> list[Row]:
        return list(_read(self._path(game, steps), list))

    def _path(self, game: int, steps: range) -> Path:
        return self._parts / f"game-{game}-steps-{steps[0]}-{steps[-1]}{self._ending}"


def _write(path: Path, content: object) -> None:
    text = json.dumps(content, default=lambda numpy_scalar: numpy_scalar.item())
    with open_to_replace(path) as stream:
        stream.write(text.encode())


def _read(path: Path, kind: type) -> Any:
    try:
        content = json.loads(path.read_bytes())
    except ValueError:
        content = None
    if not isinstance(content, kind):
        raise FormatError.at(path, 0, "damaged, or not written by this experiment")
    return content
