@tool
class_name MicromachModelLoader
extends ResourceFormatLoader
## Makes model files resources, which is also what gets them into exports.
##
## It only reads bytes, so it is safe on Godot's loading threads. Compiling waits for first use.

const EXTENSIONS: PackedStringArray = MicromachModel.EXTENSIONS


func _get_recognized_extensions() -> PackedStringArray:
	return EXTENSIONS


func _handles_type(type: StringName) -> bool:
	return type == &"Resource" or type == &"MicromachModel"


func _get_resource_type(path: String) -> String:
	return "Resource" if path.get_extension().to_lower() in EXTENSIONS else ""


func _get_resource_script_class(path: String) -> String:
	return "MicromachModel" if path.get_extension().to_lower() in EXTENSIONS else ""


func _load(path: String, _original_path: String, _sub_threads: bool, _cache_mode: int) -> Variant:
	var file: FileAccess = FileAccess.open(path, FileAccess.READ)
	if file == null:
		return FileAccess.get_open_error()
	var model: MicromachModel = MicromachModel.new()
	model.take_file_content(file.get_buffer(file.get_length()))
	return model
