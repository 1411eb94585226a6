"""Python's numbers as a model writes them."""

import operator
from decimal import Decimal
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from ._errors import ArgumentError
from ._records import Amount

Number: TypeAlias = SupportsIndex | float | np.floating[Any] | Decimal


def written(number: Number | str) -> str:
    """A number with all its digits. A text stands for itself."""
    if isinstance(number, str):
        return number
    if isinstance(number, np.floating):
        # A `float32` of 0.1 stands for 0.1, and not for the longer `float` that equals it.
        number = float(number if number.is_integer() else np.format_float_scientific(number))
    if isinstance(number, float):
        # The shortest digits of a large float are those of another whole number.
        is_whole = number.is_integer() and abs(number) <= 2**63
        return str(int(number)) if is_whole else repr(float(number)).replace("e+", "e")
    if isinstance(number, Decimal):
        return str(number).lower().replace("e+", "e")
    # `str` refuses an int with thousands of digits.
    digits = str(Decimal(operator.index(number)))
    short = digits.rstrip("0")
    return digits if len(digits) <= 20 else f"{short}e{len(digits) - len(short)}"


def read(text: str) -> Amount:
    """The number that a model's literal stands for."""
    exact = Decimal(text)
    if exact.copy_abs() <= 2**63 and exact == exact.to_integral_value():
        return int(exact)
    return float(exact) if Decimal(repr(float(exact))) == exact else exact


def check_kept(pool: str, given: Number | str, held: float | Decimal) -> None:
    """Refuses an int that a real pool would neither hold nor show as it is."""
    if isinstance(given, SupportsIndex) and operator.index(given) not in (held, Decimal(str(held))):
        raise ArgumentError(
            f"the real pool `{pool}` would round this int to {held}; give a float or a Decimal to allow that"
        )


def whole(name: str, number: Number, least: int = 0) -> int:
    """An option's count, which may be written as `1e6`."""
    try:
        value = read(written(number))
    except (TypeError, ArithmeticError):
        value = -1
    if isinstance(number, SupportsIndex):
        value = operator.index(number)
    if not isinstance(value, int) or not least <= value < 2**64:
        raise ArgumentError(f"{name} must be a whole number of 64 bits, from {least} up, and not {number!r}")
    return value


def optional_whole(name: str, number: Number | None, least: int = 0) -> int | None:
    return None if number is None else whole(name, number, least)
