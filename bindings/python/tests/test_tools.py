import json
import os
import shlex
import subprocess

import numpy as np
import pytest

import micromach
from micromach import Program, World

RUIN, SHOP = "examples/gamblers_ruin.mm", "examples/rpg_shop.mm"


def command(line):
    done = subprocess.run([os.environ["MICROMACH"], *shlex.split(line)], stdout=subprocess.PIPE, check=False)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("model", "flags", "options"),
    [
        (RUIN, "", {}),
        (
            RUIN,
            "--runs 50 --seed 4 --every 30 --sweep luck=40,60 --tune goal=6 "
            "--watch purse*2 --milestone 'up=purse > 4' --currency purse",
            dict(
                runs=50,
                seed=4,
                every=30,
                sweep={"luck": [40, 60]},
                tune={"goal": 6},
                watch="purse*2",
                milestone={"up": "purse > 4"},
                currency="purse",
            ),
        ),
        (
            "examples/tower_defence.mm",
            "--runs 1e1 --final --player idle --player random --press activate --policy ordered",
            dict(runs=1e1, final=True, player=["idle", "random"], press="activate", policy="ordered"),
        ),
        (
            "examples/live/live.mm",
            "--runs 2 --steps 3000 --player rules:examples/live/casual.rules",
            dict(runs=2, steps=3000, player="rules:examples/live/casual.rules", keep="nothing"),
        ),
    ],
)
def test_balance_reports_as_the_command_does(model, flags, options):
    assert (0, micromach.balance(model, **options).report) == command(
        f"balance {model} --format json {flags}"
    )


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        (
            "--runs 30 --seed 9 --tolerance 10% --tune goal=8",
            dict(runs=30, seed=9, tolerance="10%", tune={"goal": 8}),
        ),
        ("--max-candidates 1", dict(max_candidates=1)),
    ],
)
def test_tune_reports_as_the_command_does(flags, options):
    result = micromach.tune(RUIN, vary={"luck": (10, 90, 2)}, goal="mean(purse) = 7", **options)
    code, report = command(f"tune {RUIN} --json --vary luck=10..90:2 --goal 'mean(purse) = 7' {flags}")
    assert (bool(result), result.values, result.report) == (code == 0, report["values"], report)


@pytest.mark.parametrize(
    ("model", "flags", "options"),
    [
        (RUIN, "", {}),
        (SHOP, "--actions one --no-fire", dict(actions="one", fire=False)),
        (SHOP, "--exploit gold --max-states 500", dict(exploit="gold", max_states=500)),
        (
            "examples/birds.mm",
            "--all --no-proofs --max-states 50",
            dict(all=True, proofs=False, max_states=50),
        ),
    ],
)
def test_verify_reports_as_the_command_does(model, flags, options):
    result = micromach.verify(model, **options)
    code, report = command(f"verify {model} --json {flags}")
    assert (result.verdict, result.report) == ({0: "holds", 1: "fails", 3: "undecided"}[code], report)


def test_each_row_is_the_run_of_its_seed():
    program = micromach.load(RUIN).amend('assert low : purse < 6 ""')
    options = dict(runs=40, steps=30, seed=2**63, every=7, milestone={"up": "purse > 4"}, threads=3)
    with pytest.warns(micromach.ModelWarning, match="`low` is violated\nto see one: seed"):
        result = micromach.balance(program, keep="history", **options)
    with pytest.warns(micromach.ModelWarning):
        last = micromach.balance(program, **options).runs
    runs = result.runs
    assert result.has_violations
    assert set(runs.ends) == {"rich", "ruined", None}
    for row, seed in enumerate(runs.seeds):
        world, purses = World(program, seed=seed), []
        for _ in range(31):
            purses.append(world["purse"])
            ended = (world.step_number, world.ended and world.ended.path)
            world.step()
        assert runs.history["purse"][row].tolist() == [purses[step] for step in runs.read_at]
        assert runs.values["purse"][row] == last.values["purse"][row] == purses[-1]
        assert (runs.steps[row], runs.ends[row], runs.violated["low"][row]) == (*ended, max(purses) >= 6)
        np.testing.assert_equal(runs.milestones["up"][row], purses.index(5) if 5 in purses else np.nan)


def test_steps_can_be_subtracted():
    runs = micromach.balance(RUIN, runs=50).runs
    assert (runs.steps - 100).min() == min(runs.steps.tolist()) - 100 < 0
    assert runs.read_at[0] - runs.read_at[1] == -1
    assert micromach.balance(Program("pool p"), runs=1, steps=2**63, final=True).runs.read_at[0] == 2**63


@pytest.mark.parametrize(
    ("ends", "has_halves"),
    [((0, 2.0), True), ((-1.0, 2), True), ((0.0, 2.0, 1.0), False), ((0, 2), False)],
    ids=str,
)
def test_a_range_with_a_float_steps_by_tenths(ends, has_halves):
    model = Program("let rate = 2  real pool p at (rate + 1)")
    assert micromach.tune(model, vary={"rate": ends}, goal="mean(p) = 1.5", runs=1).met == has_halves


@pytest.mark.parametrize("keep", ["last", "history"])
def test_values_that_no_memory_holds_are_refused_at_once(keep):
    with pytest.raises(micromach.BudgetError, match="no memory"):
        micromach.balance(RUIN, runs=10**17, keep=keep)


def test_a_member_that_is_not_alive_is_nan(shop):
    assert np.isnan(micromach.balance(shop, runs=2, watch="heroes[1].xp").runs.values["heroes[1].xp"]).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: micromach.balance(RUIN, runs=0), "runs must be"),
        (lambda: micromach.balance(RUIN, steps=1.5), "steps must be"),
        (lambda: micromach.balance(RUIN, player="priority:nobody"), 'player="priority:nobody"'),
        (lambda: micromach.balance(RUIN, player=[]), "player is empty"),
        (lambda: micromach.balance(RUIN, sweep={"luck": []}), "luck'] is empty"),
        (lambda: micromach.balance(RUIN, currency="coin"), 'currency="coin"'),
        (lambda: micromach.balance(RUIN, watch="purse +"), "a watched expression does not compile"),
        (lambda: micromach.balance(RUIN, sweep={"luck": [1, 2]}).runs, "2 cases"),
        (lambda: micromach.tune(RUIN, vary={"luck": (1, 9)}, goal="mean(purse)"), "goal"),
        (lambda: micromach.tune(RUIN, vary={"luck": range(9)}, goal="mean(purse) = 1"), "vary"),
        (lambda: micromach.verify(RUIN, exploit="coin"), "exploit: `coin` is not a pool"),
    ],
)
def test_errors_name_pythons_arguments(call, words):
    with pytest.raises(micromach.Error, match=words) as caught:
        call()
    assert " --" not in f" {caught.value}"


def test_advice_names_pythons_arguments():
    assert (
        "(max_states)" in micromach.verify(Program("auto source s  pool p  s --> p"), max_states=9).notes[0]
    )
    result = micromach.tune(RUIN, vary={"luck": (10, 90)}, goal="mean(purse) = 9", max_candidates=1)
    assert "stopped at max_candidates" in result.summary
