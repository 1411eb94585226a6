"""Times 1,000 runs of `micromach.balance` beside the command's, and checks that both give the same report.

    MICROMACH=target/release/micromach python bindings/python/benches/balance.py

Both read and compile the model. The command's time has its start, and Python's has its arrays. Each is the
best of several tries, taken in turns.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Literal

import micromach

ROOT = Path(__file__).resolve().parents[3]
RUNS, TRIES, TARGET = 1000, 5, 1.2
SCENES = [
    ("examples/gamblers_ruin.mm", 1000, "idle"),
    ("examples/simwar_duel.mm", 600, "idle"),
    ("examples/tower_defence.mm", 1000, "random"),
    ("benches/scenes/village.mm", 2000, "idle"),
    ("benches/scenes/idle.mm", 500, "idle"),
]


def compare(path: str, steps: int, player: str, keep: Literal["last", "history"]) -> tuple[float, float]:
    """The seconds that the command takes, and those that Python takes."""
    command = [os.environ.get("MICROMACH", "micromach"), "balance", path, "--format=json"]
    command += [f"--runs={RUNS}", f"--steps={steps}", f"--player={player}"]
    theirs, ours = [], []
    for _ in range(TRIES):
        start = time.perf_counter()
        printed = subprocess.run(command, capture_output=True, check=True).stdout
        between = time.perf_counter()
        result = micromach.balance(path, runs=RUNS, steps=steps, player=player, keep=keep)
        theirs.append(between - start)
        ours.append(time.perf_counter() - between)
        if result.report != json.loads(printed):
            sys.exit(f"{path}: the reports differ")
    return min(theirs), min(ours)


def main() -> None:
    print(f"{'model':28}{'keep':9}{'command':>10}{'Python':>10}  ratio (at most {TARGET})")
    keeps: list[Literal["last", "history"]] = ["last", "history"]
    for model, steps, player in SCENES:
        for keep in keeps:
            theirs, ours = compare(str(ROOT / model), steps, player, keep)
            print(f"{model:28}{keep:9}{theirs * 1e3:7.1f} ms{ours * 1e3:7.1f} ms  {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
