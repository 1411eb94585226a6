extends VBoxContainer
## A row for each ware of the model's table, under the income of the last second.

const Names := preload("names.gd")
const Ware := preload("ware.gd")

var _economy: MicromachEconomy
var _second: int
var _gold: int

@onready var income: Label = $Income
@onready var wares: Container = $Scroll/Wares


func _process(_delta: float) -> void:
	if _economy == null:
		return
	var second: int = _get_second()
	if second > _second:
		_show_income(second - _second)
	# Looking ahead is too much work for every frame.
	if second != _second or _economy.get_value(Names.GOLD) != _gold:
		_show_wares()
	_second = second


## Lists the wares anew, and starts to measure the income.
func open(economy: MicromachEconomy) -> void:
	_economy = economy
	_second = _get_second()
	for ware: Node in wares.get_children():
		wares.remove_child(ware)
		ware.queue_free()
	for action: String in economy.get_program().get_members(Names.BUY):
		var ware: Ware = Ware.new(economy, action)
		ware.bought.connect(_show_wares)
		wares.add_child(ware)
	economy.clear_totals()
	_show_income(1)
	_show_wares()


func _show_income(seconds: float) -> void:
	var causes: Dictionary = _economy.get_total_by_cause(Names.GOLD)
	var parts: PackedStringArray = []
	for cause: String in causes:
		var earned: int = causes[cause]["earned"]
		if earned > 0:
			parts.append("%s +%d" % [cause, roundi(earned / seconds)])
	var total: int = _economy.get_total(Names.GOLD)["earned"]
	income.text = "Income +%d a second" % roundi(total / seconds)
	if not parts.is_empty():
		income.text += ": " + ", ".join(parts)
	_economy.clear_totals()


func _show_wares() -> void:
	_gold = _economy.get_value(Names.GOLD)
	for ware: Ware in wares.get_children():
		ware.show_prices()


func _get_second() -> int:
	return floori(_economy.get_step_number() / _economy.get_real(Names.SECOND))
