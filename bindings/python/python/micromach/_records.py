"""What programs and worlds answer with. `src/records.rs` gives the fields in their order."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ._micromach import Instance

Amount = int | float | Decimal
"""A whole amount is an `int`. A real one is a `float`, or a `Decimal` where no `float` holds it."""

Policy = Literal["fair", "ordered"]
Period = Literal["running", "last_step", "last_firing"]
Fault = Literal["overflow", "undefined", "jam", "budget", "dice", "assertion"]


@dataclass(frozen=True, slots=True)
class Position:
    """A place in a source. Lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error or warning of the compiler. As a `str` it shows its line of source."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    help: str | None
    position: Position
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Parameter:
    """What an action takes: a whole number from `min` to `max`, or an instance of `pool`."""

    name: str
    min: int | None
    max: int | None
    pool: str | None


@dataclass(frozen=True, slots=True)
class Node:
    """A node or a named `let`."""

    path: str
    kind: Literal["pool", "source", "drain", "gate", "converter", "delay", "choice", "action", "let"]
    when: Literal["passive", "user", "auto", "start"]
    modifiers: tuple[Literal["push", "all", "instant", "random", "real"], ...]
    keys: tuple[str, ...]
    """Those of a choice."""
    parameters: tuple[Parameter, ...]
    unit: str | None
    definition: str | None
    """That of an instance pool's instances."""
    instance_pool: str | None
    """The innermost that it is a member of."""
    position: Position


@dataclass(frozen=True, slots=True)
class Assertion:
    """An assertion or an `end`."""

    path: str
    message: str
    position: Position


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a node cannot fire. As a `str` it is a sentence, such as "`gold` lacks 5"."""

    reason: Literal[
        "ended",
        "condition",
        "lacking",
        "no_room",
        "closed",
        "nothing_to_move",
        "undefined",
        "required",
        "out_of_bounds",
        "instance_ended",
        "no_member",
        "bad_argument",
        "unsure",
    ]
    path: str
    """The `end`, the condition's origin, the pool that lacks or has no room, or else the fired node."""
    instance: Instance | None
    amount: Amount
    """How much is lacking or does not fit."""
    message: str | None
    """The words of a `require`."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Firing:
    """How many times a node fired. It is true if that is as many as were asked for."""

    count: int
    refusal: Refusal | None

    def __bool__(self) -> bool:
        return self.refusal is None


@dataclass(frozen=True, slots=True)
class Range:
    """The bounds of an amount. They are equal without dice, and `most` is `None` if no bound is known."""

    least: Amount
    most: Amount | None


@dataclass(frozen=True, slots=True)
class QuoteLine:
    """What would leave one pool or delay, and arrive there."""

    pool: str
    instance: Instance | None
    taken: Range
    given: Range


@dataclass(frozen=True, slots=True)
class Quote:
    """The price and yield of some firings, of which `count` would succeed now."""

    count: int
    refusal: Refusal | None
    lines: tuple[QuoteLine, ...]


@dataclass(frozen=True, slots=True)
class Wait:
    """A node can be fired after so many `steps`, or else the wait is `more_than` so many."""

    steps: int | None
    more_than: int | None


@dataclass(frozen=True, slots=True)
class Total:
    """What a cause has brought to a pool, taken from it, and found no room for."""

    cause: str | None
    """`None` stands for your own calls, or in `World.total` for all causes."""
    earned: Amount
    spent: Amount
    lost: Amount


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened in or after a step."""

    kind: Literal["changed", "acted", "began", "ended", "assertion_failed", "end_reached", "fault"]
    step: int
    path: str | None
    instance: Instance | None
    tag: int
    old: int | None
    """The whole part of a changed value. A real pool's is left out: read the pool."""
    new: int | None
    message: str | None
    """That of an assertion or `end`."""
    faults: tuple[Fault, ...]


@dataclass(frozen=True, slots=True)
class Change:
    """What a load or reload did to one node. As a `str` it is a sentence."""

    kind: Literal[
        "added", "dropped", "renamed", "retuned", "above_max", "below_min", "parked", "returned", "converted"
    ]
    path: str
    old_path: str | None
    amount: Amount
    key: str | None
    instances: int | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Parked:
    """State for which the program has no place."""

    path: str
    amount: Amount
    key: str | None
