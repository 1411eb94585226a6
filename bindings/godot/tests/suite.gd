extends Node
## What the suites share: checks, and ways to start a model.

const DEMO_MODEL: String = "res://addons/micromach/demo/tower_defence.mm"
const SHOP: String = """
	pool gold at 10 max 100  auto any source mine  mine --> gold
	let half = gold / 4
	Tower { pool self at 1  pool level at 2  user drain sell  self --> sell }
	pool towers of Tower max 3
	user instant converter buy  gold -8-> buy  buy --> towers
"""
## Only so that what never happens fails the test instead of hanging it.
const PATIENCE_MSEC: int = 20_000

var failures: PackedStringArray


func expect(actual: Variant, expected: Variant) -> void:
	if typeof(actual) != typeof(expected) or actual != expected:
		failures.append("expected %s, got %s" % [var_to_str(expected), var_to_str(actual)])


func expect_in(text: String, part: String) -> void:
	if not text.contains(part):
		failures.append("no `%s` in `%s`" % [part, text])


func until(condition: Callable) -> void:
	var deadline: int = Time.get_ticks_msec() + PATIENCE_MSEC
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			failures.append("waited in vain")
			return
		await get_tree().process_frame


func frames(count: int = 2) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func compile(text: String) -> MicromachProgram:
	return MicromachProgram.compile({"test.mm": text})


func new_world() -> MicromachWorld:
	var world: MicromachWorld = MicromachWorld.new()
	add_child(world)
	return world


func started(text: String = SHOP) -> MicromachWorld:
	var world: MicromachWorld = new_world()
	expect(world.start(compile(text)), OK)
	return world


## An economy in the tree, whose clock stands still.
func new_economy(path: String, text: String, watched: PackedStringArray = []) -> MicromachEconomy:
	write(path, text)
	var economy: MicromachEconomy = MicromachEconomy.new()
	economy.model = load(path)
	economy.step_rate = 0.0
	economy.watched = watched
	add_child(economy)
	return economy


## An array that grows by `[signal, arguments...]` whenever one of these signals is emitted.
func record(emitter: Object, signals: Array[String]) -> Array:
	var heard: Array = []
	for signal_name: String in signals:
		var hear: Callable = func(...arguments: Array) -> void:
			heard.append([signal_name] + arguments)
		emitter.connect(signal_name, hear)
	return heard


func write(path: String, text: String) -> void:
	write_bytes(path, text.to_utf8_buffer())


func write_bytes(path: String, bytes: PackedByteArray) -> void:
	var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
	file.store_buffer(bytes)
	file.close()
