extends "suite.gd"
## Reading, acting, saving and failing.


func test_a_script_reaches_the_hash_of_the_command() -> void:
	var model: MicromachModel = load(DEMO_MODEL)
	var cues: PackedStringArray = FileAccess.get_file_as_string("res://tests/play.script").split(
		"\n"
	)
	for policy: String in ["fair", "ordered"]:
		var world: MicromachWorld = new_world()
		world.random_seed = 7
		world.policy = world.POLICY_FAIR if policy == "fair" else world.POLICY_ORDERED
		world.start(model.get_program())
		for step: int in range(1, 601):
			for cue: String in cues:
				if cue.begins_with("%d " % step):
					_do(world, cue.split(" "))
			world.step()
		var expected: String = FileAccess.get_file_as_string("res://tests/%s.hash" % policy)
		expect([world.get_step_number(), world.get_state_hash()], [600, expected.strip_edges()])


func test_values_are_read() -> void:
	var world: MicromachWorld = started()
	expect([world.get_value("half"), world.get_real("half")], [2, 2.5])
	expect(world.get_capacity("gold"), 100)
	expect(world.advance(5), 5)
	expect(world.get_values(["gold", "towers"]), PackedInt64Array([15, 0]))


func test_large_amounts_keep_every_digit() -> void:
	var world: MicromachWorld = started("pool gold")
	world.set_amount("gold", 9_223_372_036_854_775_806)
	expect(world.get_value("gold"), 9_223_372_036_854_775_806)


func test_a_refusal_says_why() -> void:
	var world: MicromachWorld = started()
	expect([world.can_fire("buy"), world.get_refusal("buy")], [true, {}])
	expect(world.fire("buy", 0, 3), 1)
	expect([world.can_fire("buy"), world.get_refusal_text("buy")], [false, "`gold` lacks 6"])
	var refusal: Dictionary = world.get_refusal("buy")
	expect([refusal.reason, refusal.path, refusal.amount], ["lacking", "gold", 6])


func test_instances_are_reached_by_handle_and_by_number() -> void:
	var world: MicromachWorld = started()
	expect(world.reserve("towers", 3), OK)
	var first: int = world.spawn("towers")
	var second: int = world.spawn("towers", 0, -5)
	world.add_amount("towers.level", 3, second)
	expect(world.get_instances("towers"), PackedInt64Array([first, second]))
	expect(world.get_all("towers.level"), PackedInt64Array([2, 5]))
	expect(world.get_value("towers[2].level"), 5)
	expect([world.get_tag(second), world.get_instance_number(second)], [-5, 2])
	expect([world.despawn(first), world.has_instance(first)], [OK, false])
	expect(world.despawn(first), ERR_DOES_NOT_EXIST)


func test_instances_nest() -> void:
	var world: MicromachWorld = started("A { pool bs of B }  B { pool x }  pool as of A at 2")
	var outer: PackedInt64Array = world.get_instances("as")
	var inner: int = world.spawn("as.bs", outer[1])
	expect(world.get_outer_instance(inner), outer[1])
	expect(world.get_instances("as.bs", outer[0]), PackedInt64Array())
	expect(world.get_instances("as.bs"), PackedInt64Array([inner]))


func test_a_bad_call_names_its_cause_and_changes_nothing() -> void:
	var world: MicromachWorld = new_world()
	expect(world.step(), ERR_UNCONFIGURED)
	expect(world.start(compile("pool")), ERR_PARSE_ERROR)
	expect(world.start(null), ERR_INVALID_PARAMETER)
	world.start(compile(SHOP))
	var before: String = world.get_state_hash()
	var calls: Dictionary = {
		"the model has no `gld`": world.get_value.bind("gld"),
		"the model has no `silver`": world.watch.bind("silver"),
		"its max is 100": world.set_amount.bind("gold", 101),
		"`gold` is not a `user` node": world.fire.bind("gold"),
		"`times` cannot be -1": world.fire.bind("buy", 0, -1),
		"`steps` cannot be -1": world.advance.bind(-1),
		"`work` cannot be -5": world.advance.bind(1, -5),
		"`instances` cannot be -5": world.reserve.bind("towers", -5),
		"`budget` cannot be -5": world.start_from_save.bind(compile(SHOP), world.save_state(), -5),
		"name one of its instances": world.get_value.bind("towers.level"),
		"no live instance 4": world.activate.bind("towers[4].sell"),
		"0 is not an instance": world.despawn.bind(0),
		"save": world.load_state.bind(PackedByteArray([1, 2, 3])),
		"snapshot": world.restore.bind(PackedByteArray()),
		"the program is null": world.reload.bind(null),
	}
	for cause: String in calls:
		var bad_call: Callable = calls[cause]
		bad_call.call()
		expect_in(world.get_last_error(), cause)
	expect(world.get_state_hash(), before)


func test_a_save_loads_into_a_later_model() -> void:
	var old: MicromachWorld = started("pool gold  pool junk at 4")
	old.set_amount("gold", 7)
	var world: MicromachWorld = started("pool coins was gold")
	expect(world.load_state(old.save_state()), OK)
	expect(world.get_value("coins"), 7)
	expect_in("\n".join(world.get_changes()), "junk")


func test_a_negative_option_is_refused() -> void:
	for option: String in ["memory_budget", "event_capacity"]:
		var world: MicromachWorld = new_world()
		world.set(option, -5)
		expect([world.start(compile(SHOP)), world.is_started()], [ERR_INVALID_PARAMETER, false])
		expect_in(world.get_last_error(), "`%s` cannot be -5" % option)


func test_parked_state_is_listed_and_forgotten() -> void:
	var world: MicromachWorld = started("pool gold  pool gems at 5  pool wood at 4")
	world.reload(compile("pool gold"))
	var gems: Dictionary = world.get_parked()[0]
	expect([gems.path, gems.amount, world.get_parked().size()], ["gems", 5, 2])
	expect([str(gems.amount_big), gems.key], ["5", ""])
	expect(
		[world.forget("gems"), world.forget("gems"), world.get_parked().size()], [true, false, 1]
	)
	expect([world.forget_all(), world.get_parked().size()], [OK, 0])
	expect(world.load_state(started("pool stars at 1").save_state()), ERR_FILE_UNRECOGNIZED)


func test_a_world_starts_from_a_save_within_a_budget() -> void:
	var old: MicromachWorld = started()
	var tower: int = old.spawn("towers")
	var world: MicromachWorld = new_world()
	var heard: Array = record(world, ["instance_began"])
	expect(world.start_from_save(compile(SHOP), old.save_state(), 1), ERR_OUT_OF_MEMORY)
	expect(world.start_from_save(compile(SHOP), old.save_state()), OK)
	await frames()
	expect(heard, [["instance_began", "towers", tower]])
	expect(world.get_state_hash(), old.get_state_hash())


func test_a_rollback_replays_to_the_same_state() -> void:
	var world: MicromachWorld = started("auto source luck  pool gold  luck -roll(3, 6)-> gold")
	var snapshot: PackedByteArray = world.snapshot()
	world.advance(20)
	var first_time: String = world.get_state_hash()
	expect([world.restore(snapshot), world.get_value("gold")], [OK, 0])
	world.advance(20)
	expect(world.get_state_hash(), first_time)


func test_a_fork_goes_its_own_way() -> void:
	var world: MicromachWorld = started()
	var fork: MicromachWorld = world.fork()
	fork.fire("buy")
	expect([world.get_value("gold"), fork.get_value("gold")], [10, 2])
	fork.free()


func _do(world: MicromachWorld, words: PackedStringArray) -> void:
	var number: int = int(words[3]) if words.size() > 3 else 1
	match words[1]:
		"fire":
			expect(world.fire(words[2], 0, number), number)
		"activate":
			expect(world.activate(words[2]), OK)
		"set":
			expect(world.set_amount(words[2], number), OK)
		"add":
			expect(world.add_amount(words[2], number), OK)
