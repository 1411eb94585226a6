extends "suite.gd"
## Plays the demo with mouse clicks.

const Demo := preload("res://addons/micromach/demo/demo.gd")
const Tower := preload("res://addons/micromach/demo/tower.gd")
const Ware := preload("res://addons/micromach/demo/ware.gd")
const SCENE: PackedScene = preload("res://addons/micromach/demo/demo.tscn")
const TABLE: String = "res://addons/micromach/demo/shop/wares.csv"

var demo: Demo
var economy: MicromachEconomy


func _ready() -> void:
	get_window().size = Vector2i(1152, 648)
	demo = SCENE.instantiate()
	add_child(demo)
	economy = demo.economy
	_stop_the_clock()
	economy.model_started.connect(_stop_the_clock)
	economy.model_reloaded.connect(_stop_the_clock.unbind(1))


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
	demo.shop.set_process(false)
	await frames()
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
	expect([_label("Banner"), _label("Gold"), _entities()], ["", "Gold 100", []])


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


func test_a_load_keeps_the_entities_that_are_still_there() -> void:
	await _click(_button("Buy"))
	economy.advance(60)
	await _click(_button("Save"))
	var saved: Array = _entities()
	await _click(_button("Buy"))
	await _click(_button("Load"))
	expect([saved.size() > 1, _entities()], [true, saved])
	await _click(_towers()[0].sell_button)
	expect(_towers(), [])


func test_the_shop_shows_prices_buy_max_and_income() -> void:
	await frames()
	expect(_row(0), ["Farm × 0", "Buy for 15", "Buy max: 5 for 93"])
	await _click(_ware(0).buy_button)
	expect(_row(0), ["Farm × 1", "Buy for 17", "Buy max: 4 for 78"])
	await _click(_ware(0).max_button)
	expect([_label("Gold"), _ware(0).buy_button.disabled], ["Gold 7", true])
	economy.advance(10)
	economy.step_rate = 10.0
	economy.set_process(false)
	await frames()
	expect(demo.shop.income.text, "Income +5 a second: rent.farm +5")
	expect(_row(0), ["Farm × 5", "Buy for 25", "Affordable in 0:03"])


func test_a_new_row_of_the_table_is_a_new_ware() -> void:
	var original: String = FileAccess.get_file_as_string(TABLE)
	await _save(TABLE, original + "Well,40,0%,2\n", economy.model_reloaded)
	expect(_row(3), ["Well × 0", "Buy for 40", "Buy max: 2 for 80"])
	await _save(TABLE, original, economy.model_reloaded)
	expect(demo.shop.wares.get_child_count(), 3)


func test_saving_the_model_changes_the_game_unless_it_has_errors() -> void:
	var original: String = FileAccess.get_file_as_string(DEMO_MODEL)
	await _click(_button("Buy"))
	var tower: Tower = _towers()[0]

	await _save(DEMO_MODEL, original.replace("ceil(40 *", "ceil(4 *"), economy.model_reloaded)
	expect([_button("Buy").text, _label("Gold")], ["Buy a tower (5)", "Gold 60"])
	expect(_towers(), [tower])

	await _save(
		DEMO_MODEL, original.replace("gold -towerPrice", "gld -towerPrice"), economy.model_failed
	)
	expect_in(_label("Message"), "did you mean `gold`?")
	await _click(_button("Buy"))
	expect(_label("Gold"), "Gold 55")

	await _save(DEMO_MODEL, original, economy.model_reloaded)
	expect_in(_label("Message"), "Reloaded")


func _save(path: String, text: String, answer: Signal) -> void:
	var heard: Array = record(economy, [answer.get_name()])
	write(path, text)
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


func _stop_the_clock() -> void:
	economy.step_rate = 0.0


func _ware(index: int) -> Ware:
	return demo.shop.wares.get_child(index)


func _row(index: int) -> Array:
	var ware: Ware = _ware(index)
	return [ware.label.text, ware.buy_button.text, ware.max_button.text]


func _entities() -> Array:
	var entities: Array = demo.road.get_children().slice(1)
	for plot: Node in demo.plots.get_children():
		entities += plot.get_children()
	return entities


func _towers() -> Array:
	return _entities().filter(func(entity: Node) -> bool: return entity is Tower)


func _picture() -> Array:
	var places: Array = _towers().map(func(tower: Tower) -> Vector2: return tower.global_position)
	return [economy.get_state_hash(), _label("Gold"), _label("Wave"), _entities().size(), places]
