"""Transactions as `with` blocks."""

from __future__ import annotations

from types import TracebackType

from ._micromach import World


class Transaction:
    """The calls in its `with` block stand together, or are undone if the block raises."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._is_cancelled = False

    def cancel(self) -> None:
        """Has the whole block undone at its end."""
        self._is_cancelled = True

    def __enter__(self) -> Transaction:
        self._is_cancelled = False
        self._world.begin()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if kind is None and not self._is_cancelled:
            self._world.commit()
        else:
            self._world.undo()
