extends SceneTree
## Runs every `test_` method of every suite, each on a new node. Names after `--` choose suites.

const Suite := preload("suite.gd")
const SUITES: Array[String] = [
	"program",
	"world",
	"signal",
	"action",
	"shop",
	"attach",
	"economy",
	"clock",
	"thread",
	"demo",
	"readme"
]


func _initialize() -> void:
	await process_frame
	var tests: int = 0
	var failures: int = 0
	var chosen: PackedStringArray = OS.get_cmdline_user_args()
	for suite: String in chosen if chosen else PackedStringArray(SUITES):
		# Not preloaded: Godot reads a main script before it knows how to load models.
		var script: GDScript = load("res://tests/%s_tests.gd" % suite)
		for method: Dictionary in script.get_script_method_list():
			var test: String = method["name"]
			if test.begins_with("test_"):
				tests += 1
				failures += await _run(script, test)
	if failures == 0:
		print("PASSED: %d tests" % tests)
	quit(mini(failures, 1))


func _run(script: GDScript, test: String) -> int:
	var suite: Suite = script.new()
	root.add_child(suite)
	await suite.call(test)
	var failures: PackedStringArray = suite.failures
	for failure: String in failures:
		printerr("FAILED %s: %s" % [test, failure])
	suite.queue_free()
	await process_frame
	return failures.size()
