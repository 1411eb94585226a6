import re
from pathlib import Path

import pytest

import micromach
from micromach import World


@pytest.mark.parametrize("game", ["battle", "clicker", "factory", "live"])
def test_a_game_has_the_commands_hash_and_save(game):
    folder = Path("games", game)
    program = micromach.load(folder / f"{game}.mm")
    fresh = World(program, seed=7)
    resumed, changes = World.from_save(program, (folder / "half.save").read_bytes())
    assert (fresh.step(2000), resumed.advance(1000), changes) == (2000, 1000, ())
    for world in fresh, resumed:
        assert world.state_hash() == int((folder / "whole.hash").read_text(), 16)
        assert world.save() == (folder / "whole.save").read_bytes()


def test_the_readmes_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", Path("README.md").read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})
