extends "suite.gd"
## Plays the demo with mouse clicks.

const Demo := preload("res://addons/micromach/demo/demo.gd")
const Tower := preload("res://addons/micromach/demo/tower.gd")
const SCENE: PackedScene = preload("res://addons/micromach/demo/demo.tscn")

var demo: Demo
var economy: MicromachEconomy


func _ready() -> void:
	get_window().size = Vector2i(1152, 648)
	demo = SCENE.instantiate()
	add_child(demo)
	economy = demo.economy
	economy.step_rate = 0.0


func test_buying_makes_towers_until_the_button_is_grey() -> void:
	await _click(_button("Buy"))
	expect(_label("Gold"), "Gold 60")
	await _click(_button("Buy"))
	await _click(_button("Buy"))
	expect([_label("Gold"), _towers().size(), _button("Buy").disabled], ["Gold 10", 2, true])
	expect(_button("Buy").text, "Buy a tower (63)\ngold lacks 53")
	await _click(_towers()[0].sell_button)
	expect([_label("Gold"), _towers().size()], ["Gold 35", 1])


func test_it_can_be_won_and_restarted() -> void:
	var most_creeps: int = 0
	for _second: int in 300:
		if economy.get_end():
			break
		economy.advance(10)
		var creeps: int = demo.road.get_child_count() - 1
		expect(creeps, economy.get_value("creeps"))
		most_creeps = maxi(most_creeps, creeps)
		await frames()
		var buttons: Array[Button] = [_button("Buy")]
		for tower: Tower in _towers():
			buttons.append(tower.upgrade_button)
		for button: Button in buttons:
			if not button.disabled:
				await _click(button)
	await frames()
	expect([_label("Banner"), most_creeps > 3], ["The road is safe", true])
	await _click(_button("Restart"))
	expect([_label("Banner"), _label("Gold"), demo.entities.size()], ["", "Gold 100", 0])


func test_a_load_puts_everything_back_in_its_place() -> void:
	await _click(_button("Buy"))
	await _click(_button("Buy"))
	await _click(_towers()[0].sell_button)
	economy.advance(60)
	await _click(_button("Save"))
	var saved: Array = _picture()
	economy.advance(200)
	await _click(_button("Restart"))
	await _click(_button("Load"))
	expect([_label("Message"), _picture()], ["Loaded.", saved])


func test_saving_the_model_changes_the_game_unless_it_has_errors() -> void:
	var original: String = FileAccess.get_file_as_string(DEMO_MODEL)
	await _click(_button("Buy"))
	var tower: Tower = _towers()[0]

	await _save_model(original.replace("ceil(40 *", "ceil(4 *"), economy.model_reloaded)
	expect([_button("Buy").text, _label("Gold")], ["Buy a tower (5)", "Gold 60"])
	expect(_towers(), [tower])

	await _save_model(original.replace("gold -towerPrice", "gld -towerPrice"), economy.model_failed)
	expect_in(_label("Message"), "did you mean `gold`?")
	await _click(_button("Buy"))
	expect(_label("Gold"), "Gold 55")

	await _save_model(original, economy.model_reloaded)
	expect_in(_label("Message"), "Reloaded")


func _save_model(text: String, answer: Signal) -> void:
	var heard: Array = record(economy, [answer.get_name()])
	write(DEMO_MODEL, text)
	await until(func() -> bool: return not heard.is_empty())
	await frames()


func _click(button: Button) -> void:
	await frames()
	for is_down: bool in [true, false]:
		var click: InputEventMouseButton = InputEventMouseButton.new()
		click.button_index = MOUSE_BUTTON_LEFT
		click.pressed = is_down
		click.position = button.get_global_rect().get_center()
		get_viewport().push_input(click, true)
	await frames()


func _button(unique_name: String) -> Button:
	return demo.get_node("%" + unique_name)


func _label(unique_name: String) -> String:
	return (demo.get_node("%" + unique_name) as Label).text


func _towers() -> Array:
	return demo.entities.values().filter(func(entity: Node) -> bool: return entity is Tower)


func _picture() -> Array:
	var places: Array = _towers().map(func(tower: Tower) -> Vector2: return tower.global_position)
	return [economy.get_state_hash(), _label("Gold"), _label("Wave"), demo.entities.size(), places]
