extends SceneTree
## Runs from an exported pack: the model came along, with no export filter that names it.


func _initialize() -> void:
	var scene: PackedScene = load("res://addons/micromach/demo/demo.tscn")
	var demo: Node = scene.instantiate()
	root.add_child(demo)
	await process_frame
	var economy: MicromachEconomy = demo.get_node("Economy")
	economy.advance(60)
	if economy.get_value("creeps") > 0:
		print("PASSED: the exported game")
	quit()
