extends Node2D
## Shows the instance of `towers` that it is attached to, with its two buttons.

const Names := preload("names.gd")
const FireButton := preload("fire_button.gd")

var upgrade_button: FireButton
var sell_button: FireButton

var _economy: MicromachEconomy


func _init(economy: MicromachEconomy) -> void:
	_economy = economy
	upgrade_button = _add_button("Upgrade", Names.TOWERS_UPGRADE, Names.TOWERS_UPGRADE_PRICE, -40.0)
	sell_button = _add_button("Sell", Names.TOWERS_SELL, Names.TOWERS_REFUND, 4.0)


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var instance: int = _economy.get_attached_instance(self)
	if instance == 0:
		return
	var creeps: PackedInt64Array = _economy.get_instances(Names.CREEPS)
	if _economy.get_value(Names.VOLLEY) > 0 and not creeps.is_empty():
		var creep: Node2D = _economy.get_attached_node(creeps[0])
		draw_line(Vector2(0, -20), to_local(creep.global_position), Color("ffe066"), 2.0, true)
	draw_rect(Rect2(-16, -20, 32, 52), Color("8d99ae"))
	for left: float in [-20.0, -5.0, 10.0]:
		draw_rect(Rect2(left, -32, 10, 14), Color("b8c1d1"))
	for level: int in _economy.get_value(Names.TOWERS_LEVEL, instance):
		draw_rect(Rect2(-10, 23 - 9 * level, 20, 5), Color("ffe066"))


func _add_button(caption: String, action: String, price: String, top: float) -> FireButton:
	var button: FireButton = FireButton.new()
	button.text = caption
	button.position = Vector2(28, top)
	button.custom_minimum_size = Vector2(120, 40)
	button.add_theme_font_size_override("font_size", 11)
	button.bind(_economy, action, price, self)
	add_child(button)
	return button
