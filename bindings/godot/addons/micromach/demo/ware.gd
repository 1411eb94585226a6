extends HBoxContainer
## One row of the shop. It asks the economy for the price, for "buy max" and for the wait.

signal bought

const Names := preload("names.gd")

## A buy-max of more than this would hold up a frame.
const MOST_AT_ONCE: int = 9999

var label: Label = Label.new()
var buy_button: Button = Button.new()
var max_button: Button = Button.new()

var _economy: MicromachEconomy
var _action: String
var _affordable: int


func _init(economy: MicromachEconomy, action: String) -> void:
	_economy = economy
	_action = action
	buy_button.pressed.connect(_buy.bind(1))
	max_button.pressed.connect(func() -> void: _buy(_affordable))
	for cell: Control in [label, buy_button, max_button]:
		cell.custom_minimum_size.x = 130.0 if cell == label else 220.0
		add_child(cell)


func show_prices() -> void:
	var key: String = _action.trim_prefix(Names.BUY + ".")
	label.text = "%s × %d" % [key.capitalize(), _economy.get_value(Names.OWNED + "." + key)]
	_affordable = _economy.count_firings(_action, 0, MOST_AT_ONCE)
	buy_button.disabled = _affordable == 0
	max_button.disabled = _affordable == 0
	buy_button.text = "Buy for %d" % _price_of(1)
	if _affordable > 0:
		max_button.text = "Buy max: %d for %d" % [_affordable, _price_of(_affordable)]
		return
	var wait: float = ceilf(_economy.get_seconds_until(_action))
	max_button.text = "Out of reach"
	if is_finite(wait):
		max_button.text = "Affordable in %d:%02d" % [floori(wait / 60.0), fmod(wait, 60.0)]


func _buy(times: int) -> void:
	_economy.fire(_action, 0, times)
	bought.emit()


func _price_of(times: int) -> int:
	for line: Dictionary in _economy.get_quote(_action, 0, times)["lines"]:
		if line["path"] == Names.GOLD:
			return line["taken"]
	return 0
