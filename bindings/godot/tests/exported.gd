extends SceneTree
## Runs from an exported pack: models and tables came along, with no export filter that names them.


func _initialize() -> void:
	var scene: PackedScene = load("res://addons/micromach/demo/demo.tscn")
	var demo: Node = scene.instantiate()
	root.add_child(demo)
	await process_frame
	var economy: MicromachEconomy = demo.get_node("Economy")
	economy.advance(60)
	var shop: MicromachModel = load("res://tests/shop/shop.mm")
	var world: MicromachWorld = MicromachWorld.new()
	root.add_child(world)
	world.start(shop.get_program())
	if (
		economy.get_value("creeps") > 0
		and economy.can_fire("buy.farm")
		and world.get_value("rank") == 15
	):
		print("PASSED: the exported game")
	quit()
