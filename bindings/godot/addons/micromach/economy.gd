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
## [member steps_behind] has come down to 0, by so many steps.
signal caught_up(steps: int)

const MissedTime := preload("missed_time.gd")

## More than any game needs, and so few that two of them can be added.
const _MOST_STEPS: int = 1 << 61

## Giving a running economy another model carries the game into it, as a reload does.
@export var model: MicromachModel:
	set = set_model
## Steps a second. At 0 it steps only when you call [method MicromachWorld.step].
@export_range(0, 240, 0.1, "or_greater", "suffix:steps/s") var step_rate: float = 10.0
## The most steps that a frame takes one by one. Any more go to [member steps_behind].
@export_range(1, 100, 1, "or_greater") var max_steps_per_frame: int = 16
## The most work of catching up in one frame, as [method MicromachWorld.advance] counts it.
@export_range(1, 100_000, 1, "or_greater") var work_budget: int = 10_000
## Lets go the time of a long frame, a hidden window or a sleeping device, and does not catch up.
@export var drop_missed_time: bool = false
## The pools for [method MicromachWorld.get_total].
@export var totals: PackedStringArray:
	set = set_totals
## Other numbers for the model, as for [method MicromachProgram.with_overrides]. Assigning to it
## changes the running game. If one is refused, it stays as it was and [signal model_failed] tells.
@export var overrides: Dictionary:
	set = set_overrides
## The paths for which [signal MicromachWorld.value_changed] is emitted from the start.
@export var watched: PackedStringArray
## Whether saving the model or a table changes the running game. Release exports never look.
@export var hot_reload: bool = true

## The steps that are left to catch up over the next frames. A save holds them.
var steps_behind: int:
	get:
		return _get_steps_behind()
	set(steps):
		if steps < 0:
			_report("`steps_behind` cannot be %d" % steps)
		else:
			_in_turn(_set_steps_behind.bind(mini(steps, _MOST_STEPS)), false)
## Gives the Unix time that tells how long the device slept. Players can set their own clock
## forward, so a game that minds gives a server's time here.
var wall_clock: Callable = Time.get_unix_time_from_system

# These change only in a turn, so any thread may pass time.
var _game_number: int = 0
var _step_fraction: float = 0.0
var _steps_caught_up: int = 0
var _is_catching_up: bool = false

# These belong to `_process`, and keep the time while another thread has the world.
var _missed_time: MissedTime = MissedTime.new()
var _timed_game_number: int = 0
var _seconds_due: float = 0.0
var _seconds_missed: float = 0.0


func _enter_tree() -> void:
	if not is_started():
		_take_up_model()


func _process(delta: float) -> void:
	if _timed_game_number != _get_game_number():
		_timed_game_number = _get_game_number()
		_missed_time.interrupt()
		_seconds_due = 0.0
		_seconds_missed = 0.0
	_seconds_due += delta
	_seconds_missed += _missed_time.measure(delta, wall_clock.call())
	_in_turn(_take_frame, true)


func _notification(what: int) -> void:
	# A game may pause as it leaves the screen and go on as it returns, with no frame between.
	if what == NOTIFICATION_PAUSED or what == NOTIFICATION_EXIT_TREE:
		_missed_time.interrupt()
	elif what == NOTIFICATION_PREDELETE:
		_wait_for_calls()


func _get_configuration_warnings() -> PackedStringArray:
	if model == null:
		return ["Set Model to a .mm or .mmach file."]
	var warnings: PackedStringArray = []
	for diagnostic: Dictionary in model.get_program().get_diagnostics():
		warnings.append("{file}:{line}: {message}".format(diagnostic))
	if model.get_program().is_valid():
		var refusal: String = _make_program().get_error_text()
		if not refusal.is_empty():
			warnings.append(refusal)
	return warnings


func set_model(new_model: MicromachModel) -> void:
	if model != null:
		model.changed.disconnect(_take_up_model)
	model = new_model
	if model != null:
		model.changed.connect(_take_up_model)
	_take_up_change()


func set_totals(pools: PackedStringArray) -> void:
	var before: PackedStringArray = totals
	totals = pools
	if not _take_up_change():
		totals = before


func set_overrides(numbers: Dictionary) -> void:
	var before: Dictionary = overrides
	overrides = numbers.duplicate()
	if not _take_up_change():
		overrides = before


## Takes the steps that fall due in so many seconds, and does a frame's share of catching up.
## Give it the time since a save, after loading that.
func pass_time(seconds: float) -> void:
	if seconds < 0.0 or not is_finite(seconds):
		_report("`seconds` cannot be %s" % seconds)
	elif not is_started():
		_report("no model has been started")
	else:
		_in_turn(_pass_time.bind(seconds, 0.0), false)


## How far time has come towards the next step, from 0 to 1: for smooth motion between steps.
func get_step_fraction() -> float:
	return _step_fraction


## The time until [method MicromachWorld.fire] would work if the player did nothing. It is
## [constant @GDScript.INF] if that is not found within [member work_budget].
func get_seconds_until(path: String, instance: int = 0, arguments: Array = []) -> float:
	var steps: int = get_steps_until_with(path, arguments, instance, _MOST_STEPS, work_budget)
	if steps < 0:
		return INF
	var left: float = steps - steps_behind - _step_fraction
	return left / maxf(step_rate, 0.0) if left > 0.0 else 0.0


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


func _take_frame() -> void:
	if hot_reload and model != null and OS.is_debug_build():
		model.poll_file()
	var due: float = _seconds_due
	var missed: float = _seconds_missed
	_seconds_due = 0.0
	_seconds_missed = 0.0
	if is_started() and _timed_game_number == _get_game_number():
		_pass_time(due, 0.0 if drop_missed_time else missed)


func _pass_time(seconds: float, missed_seconds: float) -> void:
	var game: int = _get_game_number()
	if _game_number != game:
		_game_number = game
		_steps_caught_up = 0
	var due: float = _step_fraction + (seconds + missed_seconds) * maxf(step_rate, 0.0)
	due = clampf(due, 0.0, _MOST_STEPS)
	_step_fraction = fmod(due, 1.0)
	var steps: int = mini(floori(due), max_steps_per_frame)
	if not drop_missed_time:
		_set_steps_behind(steps_behind + mini(floori(due) - steps, _MOST_STEPS - steps_behind))
	# A signal's handler may load or reset, and this time is not that game's.
	for _step: int in steps:
		if step() != OK or game != _get_game_number():
			return
	# A handler that passes time must not take the same steps again.
	if steps_behind > 0 and not _is_catching_up:
		_catch_up()


func _catch_up() -> void:
	var game: int = _game_number
	_is_catching_up = true
	var taken: int = _work_off_steps(maxi(work_budget, 1))
	_is_catching_up = false
	if game != _get_game_number():
		return
	_steps_caught_up += taken
	if steps_behind == 0 and _steps_caught_up > 0:
		var steps: int = _steps_caught_up
		_steps_caught_up = 0
		_announce(caught_up.emit.bind(steps))


## Godot lets only the main thread emit for a node in the tree.
func _announce(emit: Callable) -> void:
	if is_inside_tree() and OS.get_thread_caller_id() != OS.get_main_thread_id():
		emit.call_deferred()
	else:
		emit.call()


## Whether a property's new value stands. Only a running game refuses one.
func _take_up_change() -> bool:
	return _take_up_model() if is_inside_tree() or is_started() else true


func _take_up_model() -> bool:
	if Engine.is_editor_hint():
		update_configuration_warnings()
	elif model != null and is_started():
		return _reload_model()
	elif model != null:
		_start_model()
	return true


func _make_program() -> MicromachProgram:
	var program: MicromachProgram = model.get_program()
	if not overrides.is_empty():
		program = program.with_overrides(overrides)
	return program if totals.is_empty() else program.with_totals(totals)


func _start_model() -> void:
	if start(_make_program()) != OK:
		# Deferred, so that a parent's `_ready` can still connect.
		model_failed.emit.call_deferred(get_last_error())
		return
	_settle_in()
	model_started.emit.call_deferred()


func _reload_model() -> bool:
	if reload(_make_program()) != OK:
		_announce(model_failed.emit.bind(get_last_error()))
		return false
	_settle_in()
	_announce(model_reloaded.emit.bind(get_changes()))
	return true


func _settle_in() -> void:
	for path: String in watched:
		watch(path)
	for diagnostic: Dictionary in model.get_program().get_diagnostics():
		push_warning(diagnostic["text"])
