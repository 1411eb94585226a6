"""`balance`, `tune` and `verify`. Their arguments have the names and the meaning of the command's flags."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _micromach
from ._errors import ArgumentError, ModelWarning
from ._micromach import Program
from ._numbers import Number, optional_whole, read, whole, written
from ._records import Policy
from ._results import BalanceResult, Runs, TuneResult, VerifyResult

Model = Program | str | os.PathLike[str]
Texts = str | Iterable[str]
Tunings = Mapping[str, Number | str]
Press = Literal["fire", "activate"]


def balance(
    model: Model,
    *,
    runs: Number = 1000,
    steps: Number = 100,
    player: Texts = "idle",
    watch: Texts = (),
    milestone: Mapping[str, str] | Texts = (),
    currency: Texts = (),
    sweep: Mapping[str, Iterable[Number] | str] | None = None,
    tune: Tunings | None = None,
    every: Number | None = None,
    final: bool = False,
    keep: Literal["last", "history", "nothing"] = "last",
    seed: Number = 0,
    policy: Policy = "fair",
    press: Press = "fire",
    threads: Number | None = None,
    memory_budget: Number | None = None,
) -> BalanceResult:
    """Plays a model many times, on all cores, as `micromach balance` does.

    `model` is a program or the path of one. `sweep` has each name's values, or a range such as "1..9:2".
    `keep` says what the arrays hold of each run: its last values, also those at every step that is read, or
    nothing, so that memory does not grow with the runs.
    """
    if final and every is not None:
        raise ArgumentError("give either final or every")
    study = _study(runs, steps, seed, policy, press, threads, memory_budget)
    swept = {
        name: values if isinstance(values, str) else _list(name, values)
        for name, values in (sweep or {}).items()
    }
    options = {
        "study": study,
        "player": _at_least_one("player", _texts(player)),
        "watch": _texts(watch),
        "milestone": _milestones(milestone),
        "currency": _texts(currency),
        "only_final": bool(final),
        "every": optional_whole("every", every, 1),
        "sweep": _named(swept),
        "tune": _named(tune),
        "keep": keep,
    }
    answer = _micromach.balance(_program(model), options)
    has_violations = answer["violation"] is not None
    _warn(answer["warnings"] + [answer["violation"]] * has_violations)
    cases = tuple(_runs(case, study, keep == "history") for case in answer["cases"])
    return BalanceResult(cases, has_violations, json.loads(answer["json"]))


def tune(
    model: Model,
    *,
    vary: Mapping[str, tuple[Number, Number] | tuple[Number, Number, Number] | str],
    goal: Texts,
    runs: Number = 200,
    steps: Number = 100,
    player: str = "idle",
    milestone: Mapping[str, str] | Texts = (),
    tolerance: str = "2%",
    max_candidates: Number = 10_000,
    tune: Tunings | None = None,
    seed: Number = 0,
    policy: Policy = "fair",
    press: Press = "fire",
    threads: Number | None = None,
    memory_budget: Number | None = None,
) -> TuneResult:
    """Finds the numbers with which a model meets some goals, as `micromach tune` does.

    `vary` has each name's least and greatest value, and perhaps a step. Without one, it steps by the last
    decimal place: (0, 2) by 1, and (0, 2.0) by 0.1. A goal is a text such as "median(gold) = 500 within 20".
    """
    options = {
        "study": _study(runs, steps, seed, policy, press, threads, memory_budget),
        "vary": _at_least_one("vary", [f"{name}={_range(name, ends)}" for name, ends in vary.items()]),
        "goal": _at_least_one("goal", _texts(goal)),
        "player": player,
        "milestone": _milestones(milestone),
        "tolerance": str(tolerance),
        "max_candidates": whole("max_candidates", max_candidates, 1),
        "tune": _named(tune),
    }
    answer = _micromach.tune(_program(model), options)
    _warn(answer["warnings"])
    report = json.loads(answer["json"])
    values = {name: read(value) for name, value in answer["values"]}
    return TuneResult(report["met"], values, "\n".join(answer["sentences"]), report)


def verify(
    model: Model,
    *,
    all: bool = False,
    exploit: str | None = None,
    ignore: Texts = (),
    proofs: bool = True,
    tune: Tunings | None = None,
    actions: Literal["any", "one"] = "any",
    fire: bool = True,
    progress: bool = False,
    max_states: Number | None = None,
    max_memory: Number | None = None,
    max_steps: Number | None = None,
    max_branching: Number | None = None,
    max_work: Number | None = None,
    threads: Number | None = None,
) -> VerifyResult:
    """Tries every play, for a violated assertion or an exploit, as `micromach verify` does."""
    ignored = _texts(ignore)
    if ignored and exploit is None:
        raise ArgumentError("ignore needs exploit")
    options = {
        "tune": _named(tune),
        "all": bool(all),
        "exploit": exploit,
        "ignore": ignored,
        "proofs": bool(proofs),
        "actions": actions,
        "fire": bool(fire),
        "progress": bool(progress),
        "max_states": optional_whole("max_states", max_states, 1),
        "max_memory": optional_whole("max_memory", max_memory),
        "max_steps": optional_whole("max_steps", max_steps),
        "max_branching": optional_whole("max_branching", max_branching, 1),
        "max_work": optional_whole("max_work", max_work, 1),
        "threads": _threads(threads),
    }
    answer = _micromach.verify(_program(model), options)
    return VerifyResult(answer["verdict"], tuple(answer["notes"]), json.loads(answer["json"]))


def _program(model: Model) -> Program:
    if isinstance(model, str) and "\n" in model:
        raise ArgumentError("model is a path; for a model's text, give Program(text)")
    return model if isinstance(model, Program) else _micromach.load(model)


def _study(
    runs: Number,
    steps: Number,
    seed: Number,
    policy: Policy,
    press: Press,
    threads: Number | None,
    memory_budget: Number | None,
) -> dict[str, Any]:
    return {
        "runs": whole("runs", runs, 1),
        "steps": whole("steps", steps),
        "seed": whole("seed", seed),
        "policy": policy,
        "press": press,
        "threads": _threads(threads),
        "memory_budget": optional_whole("memory_budget", memory_budget),
    }


def _threads(threads: Number | None) -> int | None:
    count = optional_whole("threads", threads, 1)
    if count is not None and count >= 2**16:
        raise ArgumentError(f"threads may be at most {2**16 - 1}")
    return count


def _texts(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _at_least_one(name: str, texts: list[str]) -> list[str]:
    if not texts:
        raise ArgumentError(f"{name} is empty")
    return texts


def _named(values: Tunings | None) -> list[str]:
    return [f"{name}={written(value)}" for name, value in (values or {}).items()]


def _milestones(milestones: Mapping[str, str] | Texts) -> list[str]:
    return _named(milestones) if isinstance(milestones, Mapping) else _texts(milestones)


def _list(name: str, values: Iterable[Number]) -> str:
    return ",".join(_at_least_one(f"sweep[{name!r}]", [written(value) for value in values]))


def _range(name: str, ends: tuple[Number, ...] | str) -> str:
    if isinstance(ends, str):
        return ends
    if not isinstance(ends, tuple | list) or len(ends) not in (2, 3):
        raise ArgumentError(f"vary[{name!r}] must be (least, greatest) or (least, greatest, step)")
    least, greatest, *step = map(written, ends)
    # A range steps by its last decimal place, which `written` drops from the 2.0 of (0, 2.0).
    if not step and any(isinstance(end, float | np.floating) for end in ends):
        least, greatest = (f"{end}.0" if end.lstrip("-").isdigit() else end for end in (least, greatest))
    return ":".join([f"{least}..{greatest}", *step])


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, ModelWarning, stacklevel=3)


def _array(packed: tuple[str, Any]) -> NDArray[Any]:
    dtype, items = packed
    return np.array(items, dtype) if dtype == "object" else np.frombuffer(items, dtype)


def _signed(steps: NDArray[np.uint64]) -> NDArray[np.integer[Any]]:
    """A difference of unsigned numbers would wrap round below 0."""
    return steps.view(np.int64) if steps.max() < 2**63 else steps


def _runs(case: dict[str, Any], study: dict[str, Any], has_history: bool) -> Runs:
    values = {name: _array(packed).reshape(study["runs"], -1) for name, packed in case["values"]}
    return Runs(
        player=case["player"],
        sweep={name: read(value) for name, value in case["sweep"]},
        seeds=np.arange(study["runs"], dtype=np.uint64) + np.uint64(study["seed"]),
        steps=_signed(_array(case["steps"])),
        ends=np.array([*case["ends"], None], object)[_array(case["end"])],
        milestones={name: _array(packed) for name, packed in case["milestones"]},
        violated={name: _array(packed) for name, packed in case["violated"]},
        values={name: rows[:, -1] for name, rows in values.items()},
        history=values if has_history else {},
        read_at=_signed(np.array(case["read_at"], np.uint64)),
    )
