"""The package's exceptions. Each is also the built-in one that it is most like."""

from collections.abc import Sequence

from ._records import Diagnostic


class Error(Exception):
    """The base of all that micromach raises."""


class ArgumentError(Error, ValueError):
    """An argument does not fit the call or the model."""


class NotFoundError(Error, LookupError):
    """The model has no such path, or the instance is not alive."""


class CompileError(Error, ValueError):
    """A model, or an expression on it, does not compile. `diagnostics` has the errors and the warnings."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)


class FileError(Error, OSError):
    """A model's file cannot be read."""


class SaveError(Error, ValueError):
    """A save or snapshot is damaged, or is not for this model or version."""


class StateError(Error, RuntimeError):
    """The world cannot take this call now, as inside a transaction."""


class BudgetError(Error, MemoryError):
    """The state would outgrow its memory budget, or the system refuses memory."""


class PanicError(Error, RuntimeError):
    """A bug in micromach itself."""


class ModelWarning(UserWarning):
    """Runs have met a fault or violated an assertion."""
