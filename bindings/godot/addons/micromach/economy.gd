@tool
class_name MicromachEconomy
extends MicromachWorld
## Runs a [MicromachModel] at a steady rate, and follows its files while you edit them.
##
## It starts when it enters the tree, and stands still while the tree is paused. Reading values,
## pressing buttons and the signals are described under [MicromachWorld].

## The game has started under the model.
signal model_started
## The model has changed, and the game goes on under the new one.
signal model_reloaded(changes: PackedStringArray)
## The model has errors. A game that was running goes on under the old one.
signal model_failed(message: String)

## Giving a running economy another model carries the game into it, as a reload does.
@export var model: MicromachModel:
	set = set_model
## Steps a second. At 0 it steps only when you call [method MicromachWorld.step].
@export_range(0, 240, 0.1, "or_greater", "suffix:steps/s") var step_rate: float = 10.0
## After a long frame, time beyond this many steps is let go, so that the game cannot fall behind.
@export_range(1, 100, 1, "or_greater") var max_steps_per_frame: int = 16
## The paths for which [signal MicromachWorld.value_changed] is emitted from the start.
@export var watched: PackedStringArray
## Whether saving the model or a table changes the running game. Release exports never look.
@export var hot_reload: bool = true

var _steps_due: float = 0.0


func _enter_tree() -> void:
	if not is_started():
		_take_up_model()


func _process(delta: float) -> void:
	if hot_reload and model != null and OS.is_debug_build():
		model.poll_file()
	if is_started():
		pass_time(delta)


func _get_configuration_warnings() -> PackedStringArray:
	if model == null:
		return ["Set Model to a .mm or .mmach file."]
	var warnings: PackedStringArray = []
	for diagnostic: Dictionary in model.get_program().get_diagnostics():
		warnings.append("{file}:{line}: {message}".format(diagnostic))
	return warnings


func set_model(new_model: MicromachModel) -> void:
	if model != null:
		model.changed.disconnect(_take_up_model)
	model = new_model
	if model != null:
		model.changed.connect(_take_up_model)
	if is_inside_tree() or is_started():
		_take_up_model()


## Takes the steps that fall due in so many seconds. It is called every frame.
func pass_time(seconds: float) -> void:
	if seconds < 0.0:
		_report("`seconds` cannot be %s" % seconds)
		return
	_steps_due += seconds * maxf(step_rate, 0.0)
	var steps: int = mini(floori(_steps_due), max_steps_per_frame)
	_steps_due = fmod(_steps_due, 1.0)
	for _step: int in steps:
		step()


## How far time has come towards the next step, from 0 to 1: for smooth motion between steps.
func get_step_fraction() -> float:
	return _steps_due


## Saves the game. An older file is replaced only once the new one is whole.
func save_to_file(path: String) -> Error:
	var bytes: PackedByteArray = save_state()
	if bytes.is_empty():
		return FAILED
	var draft: String = path + ".part"
	var file: FileAccess = FileAccess.open(draft, FileAccess.WRITE)
	if file == null:
		return _file_error("write", path, FileAccess.get_open_error())
	file.store_buffer(bytes)
	file.close()
	var error: Error = ERR_FILE_CANT_WRITE
	if FileAccess.get_file_as_bytes(draft) == bytes:
		error = DirAccess.rename_absolute(draft, path)
	if error == OK:
		return OK
	DirAccess.remove_absolute(draft)
	return _file_error("write", path, error)


## Loads a saved game, also one from an older model. If that fails, the game goes on as it was.
func load_from_file(path: String) -> Error:
	var file: FileAccess = FileAccess.open(path, FileAccess.READ)
	if file == null:
		return _file_error("read", path, FileAccess.get_open_error())
	return load_state(file.get_buffer(file.get_length()))


func _file_error(verb: String, path: String, error: Error) -> Error:
	_report("cannot %s %s: %s" % [verb, path, error_string(error)])
	return error


func _take_up_model() -> void:
	if Engine.is_editor_hint():
		update_configuration_warnings()
	elif model != null and is_started():
		_reload_model()
	elif model != null:
		_start_model()


func _start_model() -> void:
	if start(model.get_program()) != OK:
		# Deferred, so that a parent's `_ready` can still connect.
		model_failed.emit.call_deferred(get_last_error())
		return
	_settle_in()
	model_started.emit.call_deferred()


func _reload_model() -> void:
	if reload(model.get_program()) != OK:
		model_failed.emit(get_last_error())
		return
	_settle_in()
	model_reloaded.emit(get_changes())


func _settle_in() -> void:
	for path: String in watched:
		watch(path)
	for diagnostic: Dictionary in model.get_program().get_diagnostics():
		push_warning(diagnostic["text"])
