extends "suite.gd"
## The README's example works, and its tables leave nothing out.

var readme: String = FileAccess.get_file_as_string("res://addons/micromach/README.md")


func test_the_first_economy_works() -> void:
	write("user://forge.mm", _block("mm"))
	var script: GDScript = GDScript.new()
	script.source_code = _block("gdscript")
	expect(script.reload(), OK)
	var scene: Node = script.new()
	var economy: MicromachEconomy = MicromachEconomy.new()
	var label: Label = Label.new()
	var button: Button = Button.new()
	economy.model = load("user://forge.mm")
	economy.step_rate = 0.0
	economy.name = "Economy"
	for child: Node in [economy, label, button]:
		scene.add_child(child, true)
	add_child(scene)

	economy.advance(4)
	await frames()
	expect([label.text, button.text], ["gold: 12", "Forge a sword"])
	button.pressed.emit()
	await frames()
	expect([label.text, button.text, button.disabled], ["gold: 2", "`gold` lacks 8", true])


func test_the_later_scripts_work() -> void:
	var script: GDScript = GDScript.new()
	script.source_code = (
		"var economy: MicromachWorld\n" + _block("gdscript", 2) + _block("gdscript", 3)
	)
	expect(script.reload(), OK)
	var world: MicromachWorld = started(_block("mm") + "Chest { pool coins }  pool chests of Chest")
	var game: RefCounted = script.new()
	game.set("economy", world)
	for gold: int in [19, 20]:
		world.set_amount("gold", gold)
		expect(game.call("forge_two_or_none"), gold == 20)
	game.call("give_economy_to", get_tree().root, 8)
	expect([world.get_value("swords"), world.get_value("chests[1].coins")], [2, 8])


func test_every_method_and_signal_is_named() -> void:
	var members: Array[Dictionary] = ClassDB.class_get_signal_list("MicromachWorld", true)
	members += ClassDB.class_get_method_list("MicromachWorld", true)
	members += ClassDB.class_get_method_list("MicromachProgram", true)
	members += ClassDB.class_get_method_list("MicromachBigNumber", true)
	for member: Dictionary in members:
		var member_name: String = member.name
		var property: String = member_name.trim_prefix("get_").trim_prefix("set_")
		if not member_name.begins_with("_") and not readme.contains("`%s`" % property):
			expect([member_name, readme.contains("`" + member_name)], [member_name, true])


func _block(language: String, nth: int = 1) -> String:
	return readme.get_slice("```%s\n" % language, nth).get_slice("```", 0)
