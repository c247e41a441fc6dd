"""Keep up with a live source by dropping the frames that went stale."""

import threading
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Latest(Generic[T]):
    """Reads `source` on its own thread, and yields only the newest item each time it is asked.

    An error in the source is raised here, after the last item. Iterate once.
    """

    def __init__(self, source: Iterable[T]) -> None:
        self.dropped = 0
        self._source = source
        self._slot: list[T] = []
        self._error: Exception | None = None
        self._ended = False
        self._changed = threading.Condition()

    def stop(self) -> None:
        """End the iteration, even if the source has stalled. Safe in a signal handler."""
        self._ended = True

    def __iter__(self) -> Iterator[T]:
        reader = threading.Thread(target=self._read, daemon=True)
        reader.start()
        try:
            while True:
                with self._changed:
                    while not (self._slot or self._ended):
                        self._changed.wait(0.1)
                    if not self._slot:
                        break
                    item = self._slot.pop()
                yield item
        finally:
            self.stop()
            reader.join(1)
        if self._error:
            raise self._error

    def _read(self) -> None:
        try:
            for item in self._source:
                with self._changed:
                    if self._ended:
                        break
                    self.dropped += len(self._slot)
                    self._slot = [item]
                    self._changed.notify()
        except Exception as error:
            self._error = error
        finally:
            self.stop()
