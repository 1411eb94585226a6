extends "suite.gd"
## Tables, families, choices, actions with arguments and real amounts.

var shop: MicromachModel = load("res://tests/shop/shop.mm")


func test_a_table_is_passed_among_the_sources() -> void:
	var sources: Dictionary = {"game/a.mm": 'table t = "t.csv"  choice c of t'}
	expect(MicromachProgram.compile(sources).get_diagnostics()[0].missing_source, "game/t.csv")
	sources["game/t.csv"] = "key,n\nleft,1\nright,2"
	expect(MicromachProgram.compile(sources).get_keys("c"), PackedStringArray(["left", "right"]))


func test_a_new_table_is_not_imported_as_translations() -> void:
	expect_in(FileAccess.get_file_as_string("res://tests/shop/items.csv.import"), '"keep"')
	expect(FileAccess.file_exists("res://tests/shop/items.Price.translation"), false)
	expect(FileAccess.file_exists("res://tests/shop/parts/names.en.translation"), true)


func test_members_and_parameters_are_listed() -> void:
	var program: MicromachProgram = shop.get_program()
	expect(program.get_members("buy"), PackedStringArray(["buy.ore", "buy.rope"]))
	var parameters: Array[Dictionary] = program.get_parameters("train")
	expect(parameters[0], {"name": "hero", "pool": "heroes"})
	expect(parameters[1], {"name": "n", "min": 1, "max": 5})
	var nodes: Dictionary = {}
	for node: Dictionary in program.get_nodes():
		nodes[node.path] = [node.kind, node.is_real]
	expect([nodes.gold, nodes.last[0], nodes.train[0]], [["pool", true], "choice", "action"])


func test_an_action_is_fired_with_arguments() -> void:
	var world: MicromachWorld = _open_shop()
	expect([world.fire_with("buy.rope", [3], 0, 9), world.get_choice("last")], [3, "rope"])
	expect(world.get_refusal_with("buy.rope", [3]).reason, "lacking")
	expect(str(world.get_refusal_with("buy.rope", [3]).amount_big), "0.25")
	var hero: int = world.spawn("heroes")
	expect(
		[world.can_fire_with("train", [hero, 4]), world.fire_with("train", [hero, 4])], [true, 1]
	)
	expect(world.get_refusal_text_with("train", [hero, 4]), "Too wise")
	var refusal: Dictionary = world.get_refusal_with("train", [hero, 4])
	expect([refusal.reason, refusal.message], ["required", "Too wise"])

	var mistakes: Dictionary = {
		[hero]: "2 arguments",
		[0, 1]: "argument 1",
		[hero, 6]: "argument 2",
		[hero, 1.5]: "not an int"
	}
	for arguments: Array in mistakes:
		var part: String = mistakes[arguments]
		expect(world.fire_with("train", arguments), 0)
		expect_in(world.get_last_error(), part)
	expect(
		[world.activate("train"), world.get_value("heroes.xp", hero)], [ERR_INVALID_PARAMETER, 4]
	)
	expect_in(world.get_refusal_text("buy"), "is a family")


func test_a_real_amount_has_a_mantissa_and_an_exponent() -> void:
	var world: MicromachWorld = _open_shop()
	expect([str(world.get_big("gold")), str(world.get_capacity_big("gold"))], ["2.75", "1e500"])
	expect(world.set_big("gold", MicromachBigNumber.of(15, 399)), OK)
	expect(world.add_big("gold", world.get_big("gold")), OK)
	expect([world.get_big("gold").get_mantissa(), world.get_big("gold").get_exponent()], [3.0, 400])
	expect(world.set_big("gold", MicromachBigNumber.of(1, 501)), ERR_PARAMETER_RANGE_ERROR)
	expect(world.set_big("gold", MicromachBigNumber.of(NAN)), ERR_INVALID_PARAMETER)


func test_every_change_of_a_real_amount_is_told_through_rollbacks() -> void:
	var world: MicromachWorld = _open_shop()
	world.watch("gold")
	var heard: Array = record(world, ["value_changed"])
	for exponent: int in [0, 400]:
		world.set_big("gold", MicromachBigNumber.of(2.5, exponent))
		var whole: int = 2 if exponent == 0 else 0x7FFF_FFFF_FFFF_FFFF
		var snapshot: PackedByteArray = world.snapshot()
		heard.clear()
		world.add_big("gold", MicromachBigNumber.of(0.25, exponent))
		world.restore(snapshot)
		var change: Array = ["value_changed", "gold", whole, whole, 0]
		expect([heard, world.get_faults()], [[change, change], 0])
	world.set_big("gold", MicromachBigNumber.of(pow(2, 63)))
	expect([world.restore(world.snapshot()), world.get_faults()], [OK, 0])


func _open_shop() -> MicromachWorld:
	var world: MicromachWorld = new_world()
	expect(world.start(shop.get_program()), OK)
	return world
