"""An append-only record of the frames done, from which a killed review goes on."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..runtime.errors import PolypEdgeError


class Journal:
    """JSON lines: first what is being reviewed and how, then one line a frame."""

    def __init__(self, path: Path, identity: dict[str, Any], overwrite: bool) -> None:
        self.path = path
        header = json.dumps(identity).encode() + b"\n"
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("a+b")
        self._file.seek(0)
        first = self._file.readline()
        if first != header:
            if first.endswith(b"\n") and not overwrite:
                self._file.close()
                raise PolypEdgeError(
                    f"{path.parent}: holds an unfinished review of other frames or settings; "
                    "choose another --out, or --overwrite"
                )
            self._file.truncate(0)
            self._file.write(header)
        self._end = len(header)

    def replay(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each whole entry and its place. A torn tail is cut off. Call this before `append`."""
        self._file.seek(self._end)
        for line in self._file:
            try:
                entry = json.loads(line[: line.index(b"\n")])
            except ValueError:
                break
            yield self._end, entry
            self._end += len(line)
        self._file.seek(self._end)
        self._file.truncate()

    def append(self, entry: dict[str, Any]) -> int:
        place = self._end
        self._end += self._file.write(json.dumps(entry).encode() + b"\n")
        return place

    def read(self, place: int) -> dict[str, Any]:
        self._file.seek(place)
        return dict(json.loads(self._file.readline()))

    def close(self) -> None:
        self._file.close()

    def remove(self) -> None:
        self.close()
        os.unlink(self.path)
