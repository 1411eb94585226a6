extends SceneTree
## Draws the README's picture: `godot --path PROJECT -s tests/screenshot.gd -- FILE.png`.


func _initialize() -> void:
	var scene: PackedScene = load("res://addons/micromach/demo/demo.tscn")
	var demo: Node = scene.instantiate()
	root.add_child(demo)
	await process_frame
	var economy: MicromachEconomy = demo.get_node("Economy")
	await process_frame
	economy.set_process(false)
	economy.fire("buy.farm", 0, 3)
	while economy.get_end().is_empty() and not _is_busy(economy):
		economy.fire("buyTower")
		for tower: int in economy.get_instances("towers"):
			economy.fire("towers.upgrade", tower)
		economy.step()
		if economy.get_step_number() % 10 == 0:
			await process_frame
	await create_timer(1.0).timeout
	await RenderingServer.frame_post_draw
	quit(root.get_texture().get_image().save_png(OS.get_cmdline_user_args()[0]))


func _is_busy(economy: MicromachEconomy) -> bool:
	var values: PackedInt64Array = economy.get_values(["wave", "creeps", "volley"])
	return values[0] >= 6 and values[1] >= 6 and values[2] > 0
