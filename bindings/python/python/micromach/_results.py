"""What `balance`, `tune` and `verify` answer with."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._errors import StateError
from ._records import Amount


@dataclass(frozen=True, eq=False)
class Runs:
    """The runs of one player and combination of swept values. Each array has a row for each run.

    Values are `int64`. They are `float64` if they are real, or missing in some run, which is NaN. Where
    that would change one, they are Python's numbers and `None`, with the dtype `object`.
    """

    player: str
    sweep: dict[str, Amount]
    seeds: NDArray[np.uint64] = field(repr=False)
    steps: NDArray[np.integer[Any]] = field(repr=False)
    """How many each run took."""
    ends: NDArray[np.object_] = field(repr=False)
    """The name of the `end` that it reached, or `None`."""
    milestones: dict[str, NDArray[Any]] = field(repr=False)
    """The step at which it reached each, or NaN."""
    violated: dict[str, NDArray[np.bool_]] = field(repr=False)
    """Whether it violated each assertion."""
    values: dict[str, NDArray[Any]] = field(repr=False)
    """What each watched value was at its last step."""
    history: dict[str, NDArray[Any]] = field(repr=False)
    """With `keep="history"`, the same with a column for each of `read_at`."""
    read_at: NDArray[np.integer[Any]] = field(repr=False)
    """The steps at which values were read. A run that has ended keeps its last values."""


@dataclass(frozen=True, eq=False)
class BalanceResult:
    """Each run, and the statistics of all."""

    cases: tuple[Runs, ...]
    """For each player, and within that for each combination of swept values."""
    has_violations: bool
    report: dict[str, Any] = field(repr=False)
    """What `micromach balance --format json` prints."""

    @property
    def runs(self) -> Runs:
        """The only case."""
        if not self.cases:
            raise StateError('no run is kept with keep="nothing"')
        if len(self.cases) > 1:
            raise StateError(f"the players and sweeps make {len(self.cases)} cases; take one of `cases`")
        return self.cases[0]


@dataclass(frozen=True)
class TuneResult:
    """The best values that were found. It is true if they meet the goals."""

    met: bool
    values: dict[str, Amount]
    summary: str
    """The verdict and its reasons, in sentences."""
    report: dict[str, Any] = field(repr=False)
    """What `micromach tune --json` prints."""

    def __bool__(self) -> bool:
        return self.met


@dataclass(frozen=True)
class VerifyResult:
    """It is true only if every assertion holds, and the pool has no exploit."""

    verdict: Literal["holds", "fails", "undecided"]
    notes: tuple[str, ...]
    """Why a question is left open, and what would make the search cheaper."""
    report: dict[str, Any] = field(repr=False)
    """What `micromach verify --json` prints."""

    def __bool__(self) -> bool:
        return self.verdict == "holds"
