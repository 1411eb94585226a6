import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import micromach
from micromach import Program, World


@pytest.fixture
def world():
    return World(Program("pool whole  real pool big  let third = 1 / 3  let vast = whole * 1000 + 1"))


@pytest.mark.parametrize(
    "amount", [2**63 - 1, 2**53 + 1, np.int64(7), 3.0, 2.0**60, np.float32(2**40), Decimal("1e18")]
)
def test_a_whole_pool_keeps_every_digit(world, amount):
    world["whole"] = amount
    assert (type(world["whole"]), world["whole"]) == (int, int(amount))


@pytest.mark.parametrize(
    "amount", [0.5, 2**63, 1e30, Decimal("1.5"), float("nan"), float("inf"), 10**5000], ids=type
)
def test_a_whole_pool_refuses_what_it_would_cut(world, amount):
    for call in world.set, world.add:
        with pytest.raises(micromach.ArgumentError):
            call("whole", amount)
    assert world["whole"] == 0


@pytest.mark.parametrize(
    ("given", "held"),
    [
        (0.1, 0.1),
        (np.float32(0.1), 0.1),
        (5, 5.0),
        (10**30, 1e30),
        (2**100, 2.0**100),
        (10**400, Decimal("1e400")),
        (Decimal("1.5e-400"), Decimal("1.5e-400")),
    ],
    ids=type,
)
def test_a_real_pool_holds_any_size(world, given, held):
    world["big"] = given
    assert (type(world["big"]), world["big"]) == (type(held), held)


def test_a_real_pool_refuses_what_it_would_lose(world):
    for amount in 2**53 + 1, 10**400 + 1, float("inf"), Decimal("nan"):
        with pytest.raises(micromach.ArgumentError):
            world["big"] = amount
    with pytest.raises(TypeError):
        world["big"] = Fraction(1, 3)


def test_a_wide_real_is_set_again_to_the_last_bit(world):
    dice = random.Random(1)
    for _ in range(300):
        world["big"] = Decimal(f"{dice.getrandbits(70) + 1}e{dice.randint(-5000, 5000)}")
        state = world.state_hash()
        world["big"] = world["big"]
        assert world.state_hash() == state


def test_a_let_is_exact_where_it_is_whole(world):
    world["whole"] = 2**62
    assert (world["vast"], world["third"]) == (2**62 * 1000 + 1, 1 / 3)


def test_arrays_change_no_value():
    model = Program(f"pool exact at {2**53 + 1}  real pool small at 2  real pool wide at 1e400")
    values = micromach.balance(model, runs=2, steps=1).runs.values
    assert {name: (it.dtype.name, it.tolist()[0]) for name, it in values.items()} == {
        "exact": ("int64", 2**53 + 1),
        "small": ("float64", 2.0),
        "wide": ("object", Decimal("1e400")),
    }


def test_a_history_changes_no_value_when_it_changes_kind():
    model = Program("real pool p at 1  auto action grow { set p = p * 1e200 }")
    watch = ["p", "now / 2", f"if(now == 1, 0.5, {2**53 + 1})"]
    history = micromach.balance(model, runs=3, steps=2, watch=watch, keep="history").runs.history
    world = World(model)
    world.step(2)
    assert [(it.dtype.name, it.tolist()) for it in history.values()] == [
        ("object", [[1, 1e200, world["p"]]] * 3),
        ("float64", [[0, 0.5, 1]] * 3),
        ("object", [[2**53 + 1, 0.5, 2**53 + 1]] * 3),
    ]
