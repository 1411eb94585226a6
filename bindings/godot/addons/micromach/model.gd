@tool
class_name MicromachModel
extends Resource
## The text of a model. A [code].mm[/code] or [code].mmach[/code] file loads as one.

## How often [method poll_file] really reads the file.
const MSEC_BETWEEN_POLLS: int = 150

## The file's bytes. Setting them changes every running [MicromachEconomy] that has this model.
@export_storage var source: PackedByteArray:
	set(bytes):
		source = bytes
		_program = null
		emit_changed()

var _program: MicromachProgram
var _last_read: PackedByteArray
var _last_taken: PackedByteArray
var _next_poll_msec: int = 0


## The compiled model, which holds the errors if there are any.
func get_program() -> MicromachProgram:
	if _program == null:
		_program = MicromachProgram.compile({resource_path if resource_path else "model": source})
	return _program


## Takes up the file's new content, once two readings in a row are the same. An editor that is
## halfway through saving would otherwise wipe the pools that it has not yet written.
func poll_file() -> void:
	if Time.get_ticks_msec() < _next_poll_msec or not FileAccess.file_exists(resource_path):
		return
	_next_poll_msec = Time.get_ticks_msec() + MSEC_BETWEEN_POLLS
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(resource_path)
	if bytes == _last_read and bytes != _last_taken and not bytes.is_empty():
		take_file_content(bytes)
	_last_read = bytes


## Sets [member source] to what the file holds now.
func take_file_content(bytes: PackedByteArray) -> void:
	_last_taken = bytes
	if bytes != source:
		source = bytes
