import pytest

import micromach
from micromach import Program, Range, Total, Wait, World


def test_a_world_stops_at_its_end(world):
    assert (world.step(), world.step(4), world["gold"], world.capacity("gold")) == (1, 4, 15, 1000)
    world["gold"] = 994
    assert (world.copy().step(50), world.advance(50)) == (2, 2)
    assert world.ended.message == "The purse is full"
    world.reset(5)
    assert (world.seed, world.step_number, world.ended, world.policy) == (5, 0, None, "fair")


def test_buttons_are_quoted_counted_awaited_and_fired(world):
    world.add("gold", 25)
    assert world.count_firings("buy.sword", 1) == 2
    quote = world.quote("buy.sword", 1, times=3)
    assert (quote.count, quote.lines[0].pool, quote.lines[0].taken) == (2, "gold", Range(30, 30))
    assert world.steps_until("buy.shield", 2, within=100) == Wait(9, None)
    assert world.steps_until("buy.shield", 2, within=5) == Wait(None, 5)
    firing = world.fire("buy.sword", 1, times=3)
    assert not firing
    assert (firing.count, firing.refusal.reason, firing.refusal.amount) == (2, "lacking", 5)
    assert not world.can_fire("buy.sword", 1)
    world.activate("tip")
    world.step()
    assert world["gold"] == 7


def test_instances_have_members_tags_and_actions(world):
    first, second = world.spawn("heroes"), world.spawn("heroes", {"xp": 1, "holds": "shield"}, tag=9)
    assert world.instances("heroes") == [first, second]
    assert world.fire("train", second)
    assert world.refusal("train", second).message == "Fully trained"
    assert (world.get_all("heroes.xp"), world.get("heroes.xp", instance=second)) == ([0, 2], 2)
    path = f"heroes[{world.instance_number(second)}]"
    assert (world.choice(f"{path}.holds"), world.instance(path)) == ("shield", second)
    world.set_tag(first, 4)
    assert (world.find_tag("heroes", 9), world.tag(first), world.outer_instance(first)) == (second, 4, None)
    world.despawn(second)
    with pytest.raises(micromach.NotFoundError):
        world.fire("train", first) and world.get("heroes.xp", instance=second)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda it: it["glod"], micromach.NotFoundError, "did you mean `gold`"),
        (lambda it: it["heroes.xp"], micromach.ArgumentError, "heroes.xp"),
        (lambda it: it.set("gold", 1001), micromach.ArgumentError, "1000"),
        (lambda it: it.fire("mine"), micromach.ArgumentError, "user"),
        (lambda it: it.fire("buy.sword"), micromach.ArgumentError, "argument"),
        (lambda it: it.fire("buy.sword", 1.5), micromach.ArgumentError, "buy.sword"),
        (lambda it: it.spawn("heroes", {"holds": "axe"}), micromach.ArgumentError, "no key `axe`"),
        (lambda it: it.watch("heroes[1].xp"), micromach.ArgumentError, "write `heroes.xp`"),
        (lambda it: it.total("gold"), micromach.ArgumentError, "totals"),
        (lambda it: it.load(b"nonsense"), micromach.SaveError, "save"),
        (lambda it: it.restore(it.save()), micromach.SaveError, "snapshot"),
        (lambda it: it.commit(), micromach.StateError, "transaction"),
        (lambda it: World(it.program, policy="luck"), micromach.ArgumentError, 'policy must be "fair" or'),
        (lambda it: World(it.program, memory_budget=1), micromach.BudgetError, "budget"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(world, call, error, words):
    before = world.save()
    with pytest.raises(error, match=words):
        call(world)
    assert world.save() == before


def test_totals_are_by_cause(shop):
    world = World(shop.with_totals("gold"))
    world.advance(10)
    world.fire("buy.sword", 2)
    assert {Total("mine", 30, 0, 0), Total("buy.sword", 0, 20, 0)} < set(world.totals("gold"))
    assert world.total("gold", "last_step") == Total(None, 3, 0, 0)
    world.clear_totals()
    assert world.total("gold").earned == 0


def test_a_transaction_stands_unless_it_raises_or_is_cancelled(world):
    with world.transaction():
        world["gold"] = 5
    with world.transaction() as transaction:
        world.step(3)
        transaction.cancel()
    with pytest.raises(micromach.ArgumentError), world.transaction():
        list(map(world.add, ["gold", "gold"], [1, 5000]))
    assert (world["gold"], world.step_number) == (5, 0)


def test_events_tell_what_happened(world):
    world.watch("gold")
    world.advance(100)
    [event] = world.poll_events()
    assert (event.kind, event.path, event.old, event.new) == ("changed", "gold", 0, 300)
    world.unwatch("gold")
    hero = world.spawn("heroes", tag=3)
    world["owned.sword"] = 50
    world.step()
    began, *_, failed = world.poll_events()
    assert (began.kind, began.instance, began.tag) == ("began", hero, 3)
    assert (failed.kind, failed.message, world.faults) == (
        "assertion_failed",
        "Too many swords",
        {"assertion"},
    )
    world.clear_faults()
    assert not world.faults
    world.mute_events()
    world.step()
    assert world.poll_events() == []


def test_a_long_advance_reports_one_change_and_reaches_the_state_of_stepping():
    world = World(Program("auto source s  pool p  s -1..6-> p"))
    stepped = world.copy()
    stepped.step(100_000)
    world.advance(100_000)
    assert world.state_hash() == stepped.state_hash()
    world.watch("p")
    assert world.advance(50_000_000) == 50_000_000
    assert len(world.poll_events()) == 1


def test_a_reload_reports_parks_and_names_what_has_gone(world):
    world.step(2)
    world.spawn("heroes")
    changes = world.reload(Program("pool coins was gold"))
    assert {("renamed", "coins", 6), ("parked", "heroes", 1)} <= {
        (it.kind, it.path, it.amount) for it in changes
    }
    assert [(it.kind, it.path) for it in world.poll_events()] == [("began", "heroes"), ("ended", "heroes")]
    assert "heroes" in [it.path for it in world.parked()]
    assert world.forget("heroes")
    world.forget_all()
    assert world.parked() == ()


def test_snapshots_and_saves_go_back(world):
    world.step(2)
    snapshot, save, state = world.snapshot(), world.save(), world.state_hash()
    world.step(3)
    world.restore(snapshot)
    assert world.state_hash() == state
    world.step(3)
    assert (world.load(save), world.state_hash()) == ((), state)
