extends SceneTree
## Uses some constants, and prints the paths of all.


func _initialize() -> void:
	var found: Array[String] = [NastyNames.GOLD, NastyNames.HUD, NastyNames.PI_, EngineNames.OS_]
	var names: GDScript = load("res://names.gd")
	print("\n".join(names.get_script_constant_map().values()))
	quit(0 if found == ["gold", "hud", "PI", "OS"] and EmptyNames.new() is RefCounted else 1)
