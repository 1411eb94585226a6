@tool
extends EditorExportPlugin
## Puts the files and tables that a model uses into every export that has the model.
##
## It also keeps the editor from importing a new table as translations.

# On a first import this script runs before Godot knows any class by its name.
const Model := preload("model.gd")

var _exported: Dictionary = {}


func _init() -> void:
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	files.resources_reimporting.connect(_keep_new_tables)


func _get_name() -> String:
	return "micromach"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	_exported.clear()


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	# An archive must not have a file twice.
	if _exported.has(path):
		skip()
		return
	if _is_exported_as_it_is(path):
		_exported[path] = true
	for used: String in _used_by(path):
		if not _exported.has(used) and FileAccess.file_exists(used):
			_exported[used] = true
			add_file(used, FileAccess.get_file_as_bytes(used), false)


func _is_exported_as_it_is(path: String) -> bool:
	var settings: ConfigFile = ConfigFile.new()
	return (
		settings.load(path + ".import") != OK
		or settings.get_value("remap", "importer", "") == "keep"
	)


## Chooses "Keep File" for each table that the editor is about to import for the first time.
func _keep_new_tables(paths: PackedStringArray) -> void:
	var new_tables: PackedStringArray = []
	for path: String in paths:
		if (
			path.get_extension().to_lower() == "csv"
			and not FileAccess.file_exists(path + ".import")
		):
			new_tables.append(path)
	if new_tables.is_empty():
		return
	var settings: ConfigFile = ConfigFile.new()
	settings.set_value("remap", "importer", "keep")
	for used: String in _used_within("res://"):
		if used in new_tables:
			settings.save(used + ".import")


## On a first import, the editor's own list of files lacks the models.
func _used_within(folder: String) -> PackedStringArray:
	var used: PackedStringArray = []
	var files: DirAccess = DirAccess.open(folder)
	if files == null or files.file_exists(".gdignore"):
		return used
	for file: String in files.get_files():
		used += _used_by(folder.path_join(file))
	for inner: String in files.get_directories():
		if not inner.begins_with("."):
			used += _used_within(folder.path_join(inner))
	return used


## It reads the files afresh, as a model that the editor has loaded may be out of date.
func _used_by(path: String) -> PackedStringArray:
	if path.get_extension().to_lower() not in Model.EXTENSIONS:
		return []
	return Model.find_used_files(path)
