import copy
import multiprocessing
import pickle

import pytest

import micromach
from micromach import World


@pytest.fixture
def played(shop):
    """A world with all that a save would leave behind."""
    world = World(shop.amend("pool relics at 2"), seed=3, policy="ordered")
    world.reload(shop.amend("pool gems at 1").with_overrides({"wares.sword.price": 4}).with_totals("gold"))
    world.despawn(world.spawn("heroes"))
    world.spawn("heroes", tag=8)
    world.watch("gold", "heroes.xp")
    world["owned.sword"] = 50
    world.step(5)
    return world


def play_on(world, hero):
    faults = world.faults
    assert world.fire("buy.sword", 2)
    assert world.fire("train", hero)
    world.step(2)
    return world.save(), faults, world.totals("gold"), world.poll_events(), world.parked(), world["gems"]


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_plays_on_alike_and_apart(played, clone):
    hero = played.find_tag("heroes", 8)
    assert clone(played.program).fingerprint == played.program.fingerprint
    assert play_on(clone(played), clone(hero)) == play_on(played, hero)


def test_a_pickle_needs_no_file(tmp_path):
    (tmp_path / "a.mm").write_text('table t = "t.csv"  pool gold at t.x.n')
    (tmp_path / "t.csv").write_text("name,n\nx,4\n")
    pickled = pickle.dumps(micromach.load(tmp_path / "a.mm"))
    (tmp_path / "t.csv").unlink()
    assert World(pickle.loads(pickled))["gold"] == 4


def use_every_tool():
    model = "examples/gamblers_ruin.mm"
    return (
        micromach.balance(model, runs=50, threads=2).report,
        micromach.tune(model, vary={"luck": (10, 90)}, goal="mean(purse) = 5 within 1", runs=20, threads=2),
        micromach.verify("examples/birds.mm", threads=2, max_states=2000),
    )


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_another_process_goes_on_after_this_one_has_used_threads(played, method):
    found, hero = use_every_tool(), played.find_tag("heroes", 8)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(use_every_tool).get(60) == found
        assert pool.apply_async(play_on, (played, hero)).get(60) == play_on(played, hero)
