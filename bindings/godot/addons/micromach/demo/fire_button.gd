extends Button
## Fires a `user` node. While that would be refused, it is greyed out and says why.

var _economy: MicromachEconomy
var _action: String
var _price: String
var _entity: Node
var _caption: String


func _process(_delta: float) -> void:
	if not _economy.is_started():
		return
	var refusal: String = _economy.get_refusal_text(_action, _instance())
	disabled = not refusal.is_empty()
	text = "%s (%d)" % [_caption, _economy.get_value(_price, _instance())]
	if disabled and _economy.get_end().is_empty():
		text += "\n" + refusal.replace("`", "")


func _pressed() -> void:
	_economy.fire(_action, _instance())


## The action and the price are those of the instance that `entity` is attached to, if there is one.
func bind(economy: MicromachEconomy, action: String, price: String, entity: Node = null) -> void:
	_economy = economy
	_action = action
	_price = price
	_entity = entity
	_caption = text


func _instance() -> int:
	return 0 if _entity == null else _economy.get_attached_instance(_entity)
