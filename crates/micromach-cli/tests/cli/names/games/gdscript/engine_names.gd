extends SceneTree
## Prints a model with a pool for each of the engine's names that a constant might meet.


func _initialize() -> void:
	var names: PackedStringArray = ClassDB.class_get_integer_constant_list("RefCounted")
	names.append_array(ClassDB.get_class_list())
	names.append_array(Engine.get_singleton_list())
	for type: int in TYPE_MAX:
		names.append(type_string(type))
	var pools: Dictionary = {}
	for name: String in names:
		pools["pool " + name] = true
	print("\n".join(pools.keys()))
	quit()
