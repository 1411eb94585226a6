extends Control
## A tower defence whose every rule is in tower_defence.mm. This scene draws and presses buttons.
##
## Edit that file and save it while the game runs.

const Creep := preload("creep.gd")
const Tower := preload("tower.gd")
const FireButton := preload("fire_button.gd")

const SAVE_FILE: String = "user://tower_defence.save"

## The entity of each live instance.
var entities: Dictionary = {}

@onready var economy: MicromachEconomy = $Economy
@onready var road: Path2D = $Road
@onready var plots: Node2D = $Plots
@onready var message: Label = %Message
@onready var labels: Dictionary = {"gold": %Gold, "lives": %Lives, "wave": %Wave}


func _ready() -> void:
	($Road/Surface as Line2D).points = road.curve.get_baked_points()
	(%Buy as FireButton).bind(economy, "buyTower", "towerPrice")


func _process(_delta: float) -> void:
	(%Banner as Label).text = economy.get_end_message() if economy.is_started() else ""


func _on_model_started() -> void:
	message.text = "Buy towers before the creeps come. Edit tower_defence.mm while you play."
	for path: String in labels:
		_on_value_changed(path, economy.get_value(path), 0, 0)


func _on_value_changed(path: String, value: int, _previous: int, _instance: int) -> void:
	var label: Label = labels[path]
	label.text = "%s %d" % [path.capitalize(), value]


func _on_instance_began(pool: String, instance: int) -> void:
	if pool == "creeps":
		entities[instance] = Creep.new(economy, instance)
		road.add_child(entities[instance] as Node)
	elif pool == "towers":
		entities[instance] = Tower.new(economy, instance, road)
		_plot_of(instance).add_child(entities[instance] as Node)


func _on_instance_ended(_pool: String, instance: int, _tag: int) -> void:
	var entity: Node = entities.get(instance)
	if entity != null:
		entities.erase(instance)
		entity.get_parent().remove_child(entity)
		entity.queue_free()


func _on_model_reloaded(changes: PackedStringArray) -> void:
	message.text = "Reloaded. " + "; ".join(changes)


func _on_model_failed(errors: String) -> void:
	message.text = errors


func _on_save_pressed() -> void:
	var error: Error = economy.save_to_file(SAVE_FILE)
	message.text = "Saved." if error == OK else "Not saved: " + economy.get_last_error()


func _on_load_pressed() -> void:
	var error: Error = economy.load_from_file(SAVE_FILE)
	message.text = "Loaded." if error == OK else "Not loaded: " + economy.get_last_error()


func _on_restart_pressed() -> void:
	economy.reset()


## A tower's tag is the number of its plot, from 1, so that it stands there again after a load.
func _plot_of(tower: int) -> Node:
	if economy.get_tag(tower) == 0:
		var emptiest: Node = plots.get_child(0)
		for plot: Node in plots.get_children():
			if plot.get_child_count() < emptiest.get_child_count():
				emptiest = plot
		economy.set_tag(tower, emptiest.get_index() + 1)
	return plots.get_child(economy.get_tag(tower) - 1)
