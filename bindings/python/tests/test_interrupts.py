"""These calls would take hours. The signal comes from a Python thread, which needs the GIL to be free."""

import faulthandler
import os
import signal
import threading
import time

import pytest

import micromach
from micromach import Program, World

FOR_EVER = 10**15
MODELS = {
    "stepped": "let n = 7  pool p at 1  auto action mix { set p = mod(p * p + n + now, 1000003) }",
    "drawn": "let n = 6  auto source s  pool p  s -1..6-> p  s -n-> p",
}
CALLS = {
    "step": lambda model: World(model).step(FOR_EVER),
    "advance": lambda model: World(model).advance(FOR_EVER),
    "one run": lambda model: micromach.balance(model, runs=1, steps=FOR_EVER, final=True),
    "milestone": lambda model: micromach.balance(model, steps=FOR_EVER, milestone="p < 0"),
    "many runs": lambda model: micromach.balance(model, runs=FOR_EVER, steps=0, keep="nothing"),
    "tune": lambda model: micromach.tune(model, vary={"n": (2, 9)}, goal="mean(p) = 1", steps=FOR_EVER),
    "verify": lambda model: micromach.verify(
        model, max_steps=FOR_EVER, max_states=FOR_EVER, max_work=FOR_EVER
    ),
    "exploit": lambda model: micromach.verify(
        model, exploit="p", proofs=False, max_steps=FOR_EVER, max_work=FOR_EVER
    ),
}


@pytest.fixture(autouse=True)
def _patience():
    """Ends a test that hangs, and gives Ctrl-C its handler, which a background job lacks."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    faulthandler.dump_traceback_later(120, exit=True, file=2)
    yield
    faulthandler.cancel_dump_traceback_later()
    signal.signal(signal.SIGINT, handler)


def interrupt(call):
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        timer.join()


def threads():
    """Only Linux tells so easily of those that Python did not start."""
    return len(os.listdir("/proc/self/task")) if os.path.isdir("/proc/self/task") else 0


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("call", CALLS)
def test_ctrl_c_stops_the_call_and_its_threads(call, model):
    before = threads()
    interrupt(lambda: CALLS[call](Program(MODELS[model])))
    while threads() > before:
        time.sleep(0.01)


def test_an_interrupted_world_is_at_a_whole_step():
    world = World(Program(MODELS["stepped"]))
    fresh = world.copy()
    interrupt(lambda: world.advance(FOR_EVER))
    assert fresh.step(world.step_number) > 0
    assert world.state_hash() == fresh.state_hash()


def test_a_busy_world_refuses_another_call():
    world = World(Program(MODELS["stepped"]))
    signal.signal(signal.SIGINT, lambda *_: world["p"])
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(micromach.StateError, match="busy"):
        world.step(FOR_EVER)
    assert world.step() == 1
