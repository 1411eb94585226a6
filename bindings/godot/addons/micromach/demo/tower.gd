extends Node2D
## Shows one instance of `towers`, with its two buttons.

const FireButton := preload("fire_button.gd")

var upgrade_button: FireButton
var sell_button: FireButton

var _economy: MicromachEconomy
var _instance: int
var _road: Path2D


func _init(economy: MicromachEconomy, instance: int, road: Path2D) -> void:
	_economy = economy
	_instance = instance
	_road = road
	upgrade_button = _add_button("Upgrade", "towers.upgrade", "towers.upgradePrice", -40.0)
	sell_button = _add_button("Sell", "towers.sell", "towers.refund", 4.0)


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	if not _economy.has_instance(_instance):
		return
	# The road's first child is its surface, and the second is the creep in front.
	if _economy.get_value("volley") > 0 and _road.get_child_count() > 1:
		var creep: Node2D = _road.get_child(1)
		draw_line(Vector2(0, -20), to_local(creep.global_position), Color("ffe066"), 2.0, true)
	draw_rect(Rect2(-16, -20, 32, 52), Color("8d99ae"))
	for left: float in [-20.0, -5.0, 10.0]:
		draw_rect(Rect2(left, -32, 10, 14), Color("b8c1d1"))
	for level: int in _economy.get_value("towers.level", _instance):
		draw_rect(Rect2(-10, 23 - 9 * level, 20, 5), Color("ffe066"))


func _add_button(caption: String, action: String, price: String, top: float) -> FireButton:
	var button: FireButton = FireButton.new()
	button.text = caption
	button.position = Vector2(28, top)
	button.custom_minimum_size = Vector2(120, 40)
	button.add_theme_font_size_override("font_size", 11)
	button.bind(_economy, action, price, _instance)
	add_child(button)
	return button
