extends "suite.gd"
## Signals tell every change, however it came about.

const LIVES: Array[String] = ["instance_began", "instance_ended"]


func test_a_watch_tells_changes_until_it_is_taken_off() -> void:
	var world: MicromachWorld = started()
	var heard: Array = record(world, ["value_changed", "node_acted"])
	world.watch("gold")
	world.watch("buy")
	world.step()
	world.set_amount("gold", 50)
	world.unwatch("gold")
	world.fire("buy")
	expect(heard.pop_back(), ["node_acted", "buy", 0])
	heard = heard.filter(func(news: Array) -> bool: return news[0] == "value_changed")
	expect(heard, [["value_changed", "gold", 11, 10, 0], ["value_changed", "gold", 50, 11, 0]])


func test_first_instances_are_told_to_those_who_connect_after_the_start() -> void:
	var world: MicromachWorld = started("A { pool x }  pool as of A at 1")
	var heard: Array = record(world, LIVES)
	await frames()
	expect(heard, [["instance_began", "as", world.get_instances("as")[0]]])


func test_an_ended_instance_gives_its_tag() -> void:
	var world: MicromachWorld = started()
	var heard: Array = record(world, LIVES)
	var tower: int = world.spawn("towers")
	world.set_tag(tower, 9)
	world.fire("towers.sell", tower)
	expect(heard, [["instance_began", "towers", tower], ["instance_ended", "towers", tower, 9]])


func test_troubles_and_ends_are_told() -> void:
	var world: MicromachWorld = started(
		"""
		pool gold  auto source mine  mine --> gold
		pool tax  auto source levy  levy -1 / gold-> tax
		assert poor : gold < 1 "Too rich"  end won : gold > 1 "Done"
		"""
	)
	var heard: Array = record(world, ["faulted", "assertion_failed", "end_reached"])
	world.step()
	expect(heard.has(["assertion_failed", "poor", "Too rich", 0]), true)
	expect([heard[0][0], heard[0][2]], ["faulted", world.FAULT_UNDEFINED])
	expect(world.get_faults(), world.FAULT_UNDEFINED | world.FAULT_ASSERTION)
	world.clear_faults()
	expect(world.get_faults(), 0)
	world.step()
	expect(heard.has(["end_reached", "won", "Done"]), true)
	expect([world.get_end(), world.get_end_message()], ["won", "Done"])


func test_a_handler_may_call_back() -> void:
	var world: MicromachWorld = started()
	world.instance_began.connect(func(_pool: String, tower: int) -> void: world.despawn(tower))
	var heard: Array = record(world, LIVES)
	world.fire("buy")
	expect(heard.map(func(news: Array) -> String: return news[0]), LIVES)


func test_a_replay_while_muted_tells_only_the_difference() -> void:
	var world: MicromachWorld = started()
	world.watch("gold")
	var snapshot: PackedByteArray = world.snapshot()
	var tower: int = world.spawn("towers")
	var heard: Array = record(world, ["value_changed", "instance_began", "instance_ended"])
	world.set_muted(true)
	world.restore(snapshot)
	world.step()
	world.step()
	expect(heard, [])
	world.set_muted(false)
	expect(heard, [["instance_ended", "towers", tower, 0], ["value_changed", "gold", 12, 10, 0]])


func test_a_watch_outlives_a_model_that_lacks_its_node() -> void:
	var world: MicromachWorld = started()
	world.watch("gold")
	world.reload(compile("pool other"))
	world.reload(compile(SHOP))
	var heard: Array = record(world, ["value_changed"])
	world.step()
	expect(heard, [["value_changed", "gold", 11, 10, 0]])


func test_a_node_that_comes_back_tells_its_value() -> void:
	var world: MicromachWorld = started("pool gold  let price = 3")
	world.watch("price")
	var heard: Array = record(world, ["value_changed"])
	world.reload(compile("pool gold"))
	world.reload(compile("pool gold  let price = 4"))
	expect(heard, [["value_changed", "price", 4, 3, 0]])


func test_the_last_creep_ends_the_game() -> void:
	var world: MicromachWorld = started(
		"""
		Creep { pool health }  pool creeps of Creep at 1100 max 1100
		user drain storm  creeps -all-> storm  end won : creeps == 0 "You win"
		"""
	)
	world.watch("creeps")
	await frames()
	var ended: Array = record(world, ["instance_ended"])
	var heard: Array = record(world, ["value_changed", "end_reached", "events_dropped"])
	world.fire("storm")
	expect(ended.size(), 1100)
	expect(heard, [["value_changed", "creeps", 0, 1100, 0], ["end_reached", "won", "You win"]])


## With a queue of 2, most events do not fit.
func test_entities_match_instances_whatever_happens() -> void:
	var text: String = """
		A { pool self at 3  auto drain age  self --> age  pool bs of B at 2 }  B { pool x }
		pool as of A at 1  auto source birth  birth -0..3-> as
	"""
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	for capacity: int in [2, 1000]:
		random.seed = capacity
		var world: MicromachWorld = new_world()
		world.event_capacity = capacity
		var entities: Dictionary = _mirror(world)
		world.start(compile(text))
		var kept: Dictionary = {"save": world.save_state(), "snapshot": world.snapshot()}
		var moves: Array[Callable] = [
			world.step,
			world.advance.bind(5),
			world.reset,
			world.spawn.bind("as"),
			world.set_amount.bind("as", 1),
			world.start.bind(compile(text)),
			world.reload.bind(compile(text)),
			func() -> void: kept.save = world.save_state(),
			func() -> void: kept.snapshot = world.snapshot(),
			func() -> void: expect(world.load_state(kept.save), OK),
			func() -> void: expect(world.restore(kept.snapshot), OK),
		]
		world.step()
		for _move: int in 500:
			moves[random.randi() % moves.size()].call()
			var alive: PackedInt64Array = world.get_instances("as") + world.get_instances("as.bs")
			expect([entities.size(), entities.has_all(Array(alive))], [alive.size(), true])


func _mirror(world: MicromachWorld) -> Dictionary:
	var entities: Dictionary = {}
	var add: Callable = func(pool: String, instance: int) -> void:
		expect(entities.has(instance), false)
		entities[instance] = pool
	var remove: Callable = func(_pool: String, instance: int, _tag: int) -> void:
		expect(entities.erase(instance), true)
	world.instance_began.connect(add)
	world.instance_ended.connect(remove)
	return entities
