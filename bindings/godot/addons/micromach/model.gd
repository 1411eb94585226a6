@tool
class_name MicromachModel
extends Resource
## The text of a model. A [code].mm[/code] or [code].mmach[/code] file loads as one.
##
## It reads the files and tables that it uses when it is compiled, which any thread may do.

## The endings of the files that load as models.
const EXTENSIONS: PackedStringArray = ["mm", "mmach"]
## How often [method poll_file] really reads the files.
const MSEC_BETWEEN_POLLS: int = 150

## The file's bytes. Setting them changes every running [MicromachEconomy] that has this model.
@export_storage var source: PackedByteArray:
	set(bytes):
		_mutex.lock()
		source = bytes
		_program = null
		_mutex.unlock()
		emit_changed()

var _mutex: Mutex = Mutex.new()
var _program: MicromachProgram
## The bytes of each used file by its path, or `null` while it is missing.
var _used: Dictionary = {}
var _last_read: Dictionary = {}
var _last_taken: PackedByteArray
var _next_poll_msec: int = 0


## The compiled model, which holds the errors if there are any.
func get_program() -> MicromachProgram:
	_mutex.lock()
	# When the editor reloads the add-on, a program comes back empty.
	if _program == null or not _program.is_valid() and _program.get_diagnostics().is_empty():
		var used: Dictionary = {}
		_program = _compile(resource_path if resource_path else "model", source, _used, used)
		_used = used
	var program: MicromachProgram = _program
	_mutex.unlock()
	return program


## The paths of the files and tables that the model at [param path] uses, whether or not they exist.
static func find_used_files(path: String) -> PackedStringArray:
	var used: Dictionary = {}
	_compile(path, FileAccess.get_file_as_bytes(path), {}, used)
	return PackedStringArray(used.keys())


## Takes up the new content of its file and of those that it uses, once two readings in a row are
## the same. An editor that is halfway through saving would otherwise wipe the pools that it has
## not yet written.
func poll_file() -> void:
	# A frame does not wait for a thread that compiles.
	if Time.get_ticks_msec() < _next_poll_msec or not _mutex.try_lock():
		return
	_next_poll_msec = Time.get_ticks_msec() + MSEC_BETWEEN_POLLS
	var has_changed: bool = false
	for path: String in _used:
		var used: PackedByteArray = _read_if_settled(path)
		if not used.is_empty() and (_used[path] == null or used != _used[path]):
			_used[path] = used
			_program = null
			has_changed = true
	var bytes: PackedByteArray = _read_if_settled(resource_path)
	var is_new: bool = not bytes.is_empty() and bytes != _last_taken
	if is_new:
		_last_taken = bytes
	_mutex.unlock()
	if is_new and bytes != source:
		source = bytes
	elif has_changed:
		emit_changed()


## Sets [member source] to what the file holds now.
func take_file_content(bytes: PackedByteArray) -> void:
	_last_taken = bytes
	if bytes != source:
		source = bytes


## Empty unless the last reading was the same.
func _read_if_settled(path: String) -> PackedByteArray:
	var bytes: PackedByteArray = []
	if FileAccess.file_exists(path):
		bytes = FileAccess.get_file_as_bytes(path)
	var before: PackedByteArray = _last_read.get(path, PackedByteArray())
	_last_read[path] = bytes
	return bytes if bytes == before else PackedByteArray()


## Fills `used` with the files that the model asks for. Those that are `known` are not read again.
static func _compile(
	own_path: String, bytes: PackedByteArray, known: Dictionary, used: Dictionary
) -> MicromachProgram:
	var sources: Dictionary = {own_path: bytes}
	var program: MicromachProgram = null
	var compiled_count: int = 0
	# A used file may use others, so this can take several rounds.
	while sources.size() > compiled_count:
		compiled_count = sources.size()
		program = MicromachProgram.compile(sources)
		for diagnostic: Dictionary in program.get_diagnostics():
			var path: String = diagnostic["missing_source"]
			if path.is_empty():
				continue
			used[path] = known.get(path)
			if used[path] == null and FileAccess.file_exists(path):
				used[path] = FileAccess.get_file_as_bytes(path)
			if used[path] != null:
				sources[path] = used[path]
	return program
