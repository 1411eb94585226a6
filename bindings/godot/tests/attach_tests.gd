extends "suite.gd"
## Instances with first values, and nodes that keep theirs through saves.

const CHESTS: String = """
	Chest { pool self at 1  pool coins at 5 max 50  real pool dust  user drain smash  self --> smash }
	pool chests of Chest max 4
"""

var world: MicromachWorld
var detached: Array


func _ready() -> void:
	world = started(CHESTS)
	detached = record(world, ["node_detached"])


func test_a_spawn_takes_first_values_and_is_found_by_its_tag() -> void:
	var chest: int = world.spawn_with("chests", {"coins": 40, &"chests.dust": 0.5}, 0, 9)
	expect(
		[world.get_value("chests.coins", chest), world.get_real("chests.dust", chest)], [40, 0.5]
	)
	expect([world.find_tag("chests", 9), world.find_tag("chests", 8)], [chest, 0])
	var causes: Dictionary = {"cons": "`chests.cons`", "coins": "50"}
	for member: String in causes:
		expect(world.spawn_with("chests", {member: 51}), 0)
		expect_in(world.get_last_error(), causes[member])
	world.spawn_with("chests", {"coins": "many"})
	expect_in(world.get_last_error(), "`coins` is not a number")
	expect(world.get_value("chests"), 1)


func test_each_is_found_from_the_other_from_the_first_signal() -> void:
	var node: Node = _node("Cellar")
	var found: Array = []
	world.instance_began.connect(
		func(_pool: String, instance: int) -> void: found.append(world.get_attached_node(instance))
	)
	var chest: int = world.attach(node, "chests", {"coins": 7})
	expect([found, world.get_attached_instance(node)], [[node], chest])
	expect([world.attach(node, "chests", {"coins": 9}), _coins(node)], [chest, 7])
	world.fire("chests.smash", chest)
	expect([detached, world.get_attached_instance(node)], [[["node_detached", node]], 0])


func test_a_load_keeps_the_nodes_that_the_save_has() -> void:
	var kept: Node = _node("Kept")
	var smashed: Node = _node("Smashed")
	var later: Node = _node("Later")
	world.attach(kept, "chests", {"coins": 1})
	world.attach(smashed, "chests", {"coins": 2})
	var save: PackedByteArray = world.save_state()
	world.despawn(world.get_attached_instance(smashed))
	world.attach(later, "chests", {"coins": 3})
	world.set_amount("chests.coins", 30, world.get_attached_instance(kept))
	detached.clear()
	world.load_state(save)
	expect([_coins(kept), _coins(smashed), detached], [1, 2, [["node_detached", later]]])
	expect(world.get_attached_node(world.get_attached_instance(kept)), kept)


func test_a_later_run_finds_its_instances_by_path_before_or_after_the_load() -> void:
	for node_name: String in ["A", "B"]:
		var old: Node = _node(node_name)
		world.attach(old, "chests", {"coins": node_name.hex_to_int()})
		old.free()
	var save: PackedByteArray = world.save_state()
	world = started(CHESTS)
	var nodes: Array[Node] = [_node("B"), _node("A")]
	world.attach(nodes[0], "chests", {"coins": 0})
	world.load_state(save)
	world.attach(nodes[1], "chests", {"coins": 0})
	expect([nodes.map(_coins), world.get_value("chests")], [[11, 10], 2])


func test_a_rollback_a_reload_and_an_undo_keep_the_ties_right() -> void:
	var node: Node = _node("First")
	var other: Node = _node("Second")
	var chest: int = world.attach(node, "chests", {})
	var snapshot: PackedByteArray = world.snapshot()
	world.despawn(chest)
	world.restore(snapshot)
	world.reload(compile(CHESTS + "pool more"))
	detached.clear()
	var regret: Callable = func() -> bool:
		world.despawn(chest)
		world.attach(other, "chests", {})
		return false
	world.transact(regret)
	var plain: int = world.spawn("chests")
	expect([world.get_attached_node(chest), world.get_attached_node(plain) == null], [node, true])
	expect([world.get_attached_instance(other), detached], [0, []])


func test_a_node_that_is_on_its_way_out_gives_up_its_instance() -> void:
	var old: Node = _node("Old")
	var fresh: Node = _node("Fresh")
	var chest: int = world.attach(old, "chests", {}, 0, 5)
	expect(world.attach(fresh, "chests", {}, 0, 5), 0)
	expect_in(world.get_last_error(), "the node `Old` has this tag")
	old.queue_free()
	expect(world.get_attached_node(chest) == null, true)
	expect(world.attach(fresh, "chests", {}, 0, 5), chest)


func test_a_tie_that_a_save_could_not_keep_is_refused() -> void:
	var unnamed: Node = Node.new()
	expect(world.attach(unnamed, "chests", {}), 0)
	expect_in(world.get_last_error(), "outside the tree")
	add_child(unnamed)
	expect(world.attach(unnamed, "chests", {}), 0)
	expect_in(world.get_last_error(), "may differ in another run")
	expect(world.set_tag(world.attach(unnamed, "chests", {}, 0, 1), 2), ERR_INVALID_PARAMETER)


func test_a_pool_that_is_named_by_a_ref_keeps_its_nodes_through_a_load() -> void:
	world = started(CHESTS + "Room(ref stock) { pool lamps }  Room hall(chests)")
	var node: Node = _node("Hall")
	world.attach(node, "hall.stock", {"coins": 7})
	world.load_state(world.save_state())
	expect(_coins(node), 7)


func test_tags_are_found_whatever_has_changed_them() -> void:
	world = started("Chest { pool self at 1 }  pool chests of Chest  pool crates of Chest")
	var dice: RandomNumberGenerator = RandomNumberGenerator.new()
	dice.seed = 1
	var snapshot: PackedByteArray = world.snapshot()
	var change: Callable = func(pool: String) -> bool:
		var all: PackedInt64Array = world.get_instances(pool)
		var kind: int = dice.randi() % 4
		if kind < 2 or all.is_empty():
			world.spawn(pool, 0, dice.randi() % 40)
		elif kind == 2:
			world.set_tag(all[dice.randi() % all.size()], dice.randi() % 40)
		else:
			world.despawn(all[dice.randi() % all.size()])
		_expect_tags_found(pool)
		return dice.randi() % 2 == 0
	for turn: int in 300:
		var pool: String = "chests" if dice.randi() % 2 else "crates"
		if turn % 3 == 0:
			world.transact(change.bind(pool))
		elif turn % 50 == 10:
			snapshot = world.snapshot()
		elif turn % 50 == 20:
			world.restore(snapshot)
		elif turn % 20 == 11:
			world.set_muted(turn % 40 == 11)
		else:
			change.call(pool)
		_expect_tags_found(pool)


## It asks often enough for the pool to be indexed.
func _expect_tags_found(pool: String) -> void:
	var oldest: Dictionary = {}
	for instance: int in world.get_instances(pool):
		oldest.get_or_add(world.get_tag(instance), instance)
	for ask: int in 120:
		expect(world.find_tag(pool, ask % 40), oldest.get(ask % 40, 0))


func _node(node_name: String) -> Node:
	name = "Level"
	var node: Node = Node.new()
	node.name = node_name
	add_child(node)
	return node


func _coins(node: Node) -> int:
	return world.get_value("chests.coins", world.get_attached_instance(node))
