extends Control
## A tower defence whose every rule is in its model. This scene draws and presses buttons.
##
## Edit tower_defence.mm, shop/shop.mm or shop/wares.csv, and save it while the game runs.

const Names := preload("names.gd")
const Creep := preload("creep.gd")
const Tower := preload("tower.gd")
const FireButton := preload("fire_button.gd")
const Shop := preload("shop.gd")

const SAVE_FILE: String = "user://tower_defence.save"

@onready var economy: MicromachEconomy = $Economy
@onready var road: Path2D = $Road
@onready var plots: Node2D = $Plots
@onready var shop: Shop = %Shop
@onready var message: Label = %Message
@onready var labels: Dictionary = {Names.GOLD: %Gold, Names.LIVES: %Lives, Names.WAVE: %Wave}


func _ready() -> void:
	($Road/Surface as Line2D).points = road.curve.get_baked_points()
	(%Buy as FireButton).bind(economy, Names.BUY_TOWER, Names.TOWER_PRICE)


func _process(_delta: float) -> void:
	(%Banner as Label).text = economy.get_end_message() if economy.is_started() else ""


func _on_model_started() -> void:
	message.text = "Buy towers before the creeps come. Edit the model or its table while you play."
	economy.step_rate = economy.get_real(Names.SECOND)
	shop.open(economy)
	for path: String in labels:
		economy.watch(path)
		_on_value_changed(path, economy.get_value(path), 0, 0)


func _on_value_changed(path: String, value: int, _previous: int, _instance: int) -> void:
	var label: Label = labels[path]
	label.text = "%s %d" % [path.capitalize(), value]


func _on_instance_began(pool: String, instance: int) -> void:
	# After a load, an entity that is still on the map has found its instance again.
	if economy.get_attached_node(instance) != null:
		return
	if pool == Names.CREEPS:
		_add_entity(Creep.new(economy), road, pool, instance, economy.get_instance_number(instance))
	elif pool == Names.TOWERS:
		var place: int = _place_of(instance)
		var plot: Node = plots.get_child((place - 1) % plots.get_child_count())
		_add_entity(Tower.new(economy), plot, pool, instance, place)


func _on_node_detached(entity: Node) -> void:
	entity.get_parent().remove_child(entity)
	entity.queue_free()


func _on_model_reloaded(changes: PackedStringArray) -> void:
	message.text = "Reloaded. " + "; ".join(changes)
	economy.step_rate = economy.get_real(Names.SECOND)
	shop.open(economy)


func _on_model_failed(errors: String) -> void:
	message.text = errors


func _on_save_pressed() -> void:
	var error: Error = economy.save_to_file(SAVE_FILE)
	message.text = "Saved." if error == OK else "Not saved: " + economy.get_last_error()


func _on_load_pressed() -> void:
	var error: Error = economy.load_from_file(SAVE_FILE)
	message.text = "Loaded." if error == OK else "Not loaded: " + economy.get_last_error()
	if error == OK:
		shop.open(economy)


func _on_restart_pressed() -> void:
	if economy.reset() == OK:
		shop.open(economy)


func _add_entity(entity: Node, parent: Node, pool: String, instance: int, tag: int) -> void:
	economy.set_tag(instance, tag)
	economy.attach(entity, pool, {}, 0, tag)
	parent.add_child(entity)


## A tower's tag is its place, from 1, so that it stands there again after a load.
func _place_of(tower: int) -> int:
	var place: int = economy.get_tag(tower)
	if place == 0:
		place = 1
		while economy.find_tag(Names.TOWERS, place) != 0:
			place += 1
	return place
