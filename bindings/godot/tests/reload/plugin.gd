@tool
extends EditorPlugin
## Reloads the extension in the editor, with the demo open: as it is, and then as an upgrade.

const EXTENSION: String = "res://addons/micromach/micromach.gdextension"
## The upgrade is the same library with other words in one of its errors.
const OLD_WORDS: String = "is neither a String nor a PackedByteArray"
const NEW_WORDS: String = "IS NEITHER A STRING NOR A PACKEDBYTEARRAY"


func _enter_tree() -> void:
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	EditorInterface.open_scene_from_path("res://addons/micromach/demo/demo.tscn")
	await get_tree().process_frame
	var number: MicromachBigNumber = MicromachBigNumber.of(1.5, 400)
	var seen: Array = [_look(number)]
	# A thread that has called the old library, and ends after the reload.
	var called: Semaphore = Semaphore.new()
	var may_end: Semaphore = Semaphore.new()
	var thread: Thread = Thread.new()
	thread.start(_linger.bind(called, may_end))
	called.wait()
	for is_upgrade: bool in [false, true]:
		if is_upgrade:
			_upgrade()
		var status: int = GDExtensionManager.reload_extension(EXTENSION)
		await get_tree().process_frame
		seen.append(_look(number) if status == GDExtensionManager.LOAD_STATUS_OK else [status])
	may_end.post()
	thread.wait_to_finish()
	var kept: Array = [7, true, "1.5e400"]
	if seen == [kept + [OLD_WORDS], kept + [OLD_WORDS], kept + [NEW_WORDS]]:
		print("PASSED: reloading in the editor")
	else:
		printerr("FAILED: ", seen)
	get_tree().quit()


func _look(number: MicromachBigNumber) -> Array:
	var economy: MicromachEconomy = EditorInterface.get_edited_scene_root().get_node("Economy")
	return [economy.random_seed, economy.model.get_program().is_valid(), str(number), _words()]


func _words() -> String:
	return MicromachProgram.compile({"a": 1}).get_error_text().right(OLD_WORDS.length())


func _linger(called: Semaphore, may_end: Semaphore) -> void:
	var world: MicromachWorld = MicromachWorld.new()
	world.start(MicromachProgram.compile({"a": "pool a"}))
	world.free()
	called.post()
	may_end.wait()


func _upgrade() -> void:
	var settings: ConfigFile = ConfigFile.new()
	settings.load(EXTENSION)
	for platform: String in settings.get_section_keys("libraries"):
		var old: String = EXTENSION.get_base_dir().path_join(
			settings.get_value("libraries", platform)
		)
		if FileAccess.file_exists(old):
			var bytes: String = FileAccess.get_file_as_bytes(old).hex_encode()
			var upgrade: String = old.get_base_dir().path_join("new_" + old.get_file())
			var file: FileAccess = FileAccess.open(upgrade, FileAccess.WRITE)
			file.store_buffer(bytes.replace(_hex(OLD_WORDS), _hex(NEW_WORDS)).hex_decode())
			file.close()
			settings.set_value("libraries", platform, upgrade)
	settings.save(EXTENSION)


func _hex(words: String) -> String:
	return words.to_utf8_buffer().hex_encode()
