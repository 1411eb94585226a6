@tool
extends EditorPlugin
## Exports a pack for each platform, with its default settings. Each must take one library, its own.

const FOLDERS: Dictionary = {
	"EditorExportPlatformLinuxBSD": "linux-x86_64",
	"EditorExportPlatformWindows": "windows-x86_64",
	"EditorExportPlatformMacOS": "macos",
	"EditorExportPlatformIOS": "ios",
	"EditorExportPlatformAndroid": "android-arm64",
	"EditorExportPlatformWeb": "web",
}


func _enter_tree() -> void:
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	var wrong: Dictionary = {}
	for name_of_class: String in FOLDERS:
		var platform: EditorExportPlatform = ClassDB.instantiate(name_of_class)
		var pack: Dictionary = platform.save_pack(
			platform.create_preset(), false, "user://game.pck"
		)
		var libraries: Array = pack.get("so_files", [])
		var folders: Array = libraries.map(_folder)
		if folders != [FOLDERS[name_of_class]]:
			wrong[name_of_class] = folders
	if wrong.is_empty():
		print("PASSED: each platform's export takes its library")
	else:
		printerr("FAILED: ", wrong)
	get_tree().quit()


func _folder(library: Dictionary) -> String:
	return str(library.path).get_base_dir().get_file()
