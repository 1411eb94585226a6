extends "suite.gd"
## Calls from a `Thread` and from the `WorkerThreadPool`.

const MINE: String = "pool gold  auto source mine  mine --> gold"

var entered: Semaphore = Semaphore.new()
var may_leave: Semaphore = Semaphore.new()


func test_a_thread_loads_compiles_and_plays_a_world_of_its_own() -> void:
	var play: Callable = func() -> Array:
		var model: MicromachModel = load("res://tests/shop/shop.mm")
		var world: MicromachWorld = MicromachWorld.new()
		world.start(model.get_program())
		var rank: int = world.get_value("rank")
		world.start(compile(MINE))
		world.watch("gold")
		var heard: Array = record(world, ["value_changed"])
		world.advance(1000)
		var results: Array = [rank, heard, world.get_value("gld"), str(world.get_big("gold"))]
		world.free()
		return results
	expect(await _in_thread(play), [15, [["value_changed", "gold", 1000, 0, 0]], 0, "1000"])


func test_signals_of_a_node_in_the_tree_come_on_the_main_thread() -> void:
	var economy: MicromachEconomy = new_economy("user://loading.mm", MINE, ["gold"])
	economy.set_process(false)
	economy.step_rate = 10.0
	var threads: Dictionary = {}
	for signal_name: String in ["value_changed", "caught_up", "model_reloaded"]:
		var hear: Callable = func(..._arguments: Array) -> void:
			threads[signal_name] = OS.get_thread_caller_id()
		economy.connect(signal_name, hear)
	var load_game: Callable = func() -> void:
		economy.model.source = (MINE + "  pool more").to_utf8_buffer()
		economy.pass_time(3600.0)
	await _in_thread(load_game)
	var main: int = OS.get_main_thread_id()
	expect([economy.get_value("gold"), threads.values()], [36_000, [main, main, main]])


func test_no_call_is_lost_when_threads_share_a_running_economy() -> void:
	var economy: MicromachEconomy = new_economy("user://shared.mm", MINE + "  pool sum", ["sum"])
	economy.step_rate = 240.0
	var heard: Array = record(economy, ["value_changed"])
	var add: Callable = func(_index: int) -> void:
		for _time: int in 250:
			economy.add_amount("sum", 1)
	var group: int = WorkerThreadPool.add_group_task(add, 8, 4, true)
	add.call(0)
	await until(WorkerThreadPool.is_group_task_completed.bind(group))
	WorkerThreadPool.wait_for_group_task_completion(group)
	await frames()
	expect([economy.get_value("sum"), heard[-1][2], economy.get_last_error()], [2250, 2250, ""])


func test_threads_share_a_model_and_its_program() -> void:
	var model: MicromachModel = ResourceLoader.load(
		DEMO_MODEL, "", ResourceLoader.CACHE_MODE_IGNORE
	)
	var hashes: Array = ["", "", "", ""]
	var play: Callable = func(index: int) -> void:
		var world: MicromachWorld = MicromachWorld.new()
		world.start(model.get_program())
		world.advance(100)
		hashes[index] = world.get_state_hash()
		world.free()
	WorkerThreadPool.wait_for_group_task_completion(
		WorkerThreadPool.add_group_task(play, 4, 4, true)
	)
	var expected: String = hashes[0]
	expect([expected.length(), hashes.count(expected)], [16, 4])


func test_a_scene_with_an_economy_loads_in_the_background() -> void:
	var path: String = "res://addons/micromach/demo/demo.tscn"
	ResourceLoader.load_threaded_request(path, "", true, ResourceLoader.CACHE_MODE_IGNORE)
	var scene: PackedScene = ResourceLoader.load_threaded_get(path)
	var demo: Node = await _in_thread(scene.instantiate)
	add_child(demo)
	expect((demo.get_node("Economy") as MicromachEconomy).get_value("lives"), 10)


func test_frames_go_on_and_keep_their_time_while_a_thread_has_the_world() -> void:
	var economy: MicromachEconomy = new_economy("user://held.mm", MINE)
	economy.step_rate = 100.0
	await frames()
	var thread: Thread = _hold(economy)
	await get_tree().create_timer(0.5).timeout
	_release(thread)
	var gold: int = economy.get_value("gold")
	await frames()
	expect([economy.get_value("gold") - gold >= 30, economy.get_last_error()], [true, ""])


func test_a_call_that_would_wait_for_ever_gives_an_error() -> void:
	var world: MicromachWorld = started(MINE)
	var thread: Thread = _hold(world)
	expect(world.step(), ERR_BUSY)
	expect_in(world.get_last_error(), "another thread")
	_release(thread)
	expect([world.step(), world.get_value("gold")], [OK, 1])


func test_an_economy_that_is_freed_waits_for_a_call_to_end() -> void:
	var economy: MicromachEconomy = new_economy("user://freed.mm", MINE)
	var linger: Callable = func() -> bool:
		entered.post()
		OS.delay_msec(200)
		return true
	var thread: Thread = Thread.new()
	thread.start(economy.transact.bind(linger))
	entered.wait()
	economy.queue_free()
	await frames()
	expect([is_instance_valid(economy), thread.wait_to_finish()], [false, true])


func _in_thread(work: Callable) -> Variant:
	var thread: Thread = Thread.new()
	thread.start(work)
	await until(func() -> bool: return not thread.is_alive())
	await frames()
	return thread.wait_to_finish()


func _hold(world: MicromachWorld) -> Thread:
	var stay: Callable = func() -> bool:
		entered.post()
		may_leave.wait()
		return true
	var thread: Thread = Thread.new()
	thread.start(world.transact.bind(stay))
	entered.wait()
	return thread


func _release(thread: Thread) -> void:
	may_leave.post()
	thread.wait_to_finish()
