extends "suite.gd"
## Time becomes steps, and none is lost.

const MINE: String = "pool gold  auto source mine  mine --> gold"
## Each step depends on the last one's dice, so `advance` cannot skip.
const RESTLESS: String = "pool a  auto source s  s -roll(1 + mod(a, 3), 6)-> a"
const HOUR: float = 3600.0

var economy: MicromachEconomy
var slept: float = 0.0


func _ready() -> void:
	economy = new_economy("user://clock.mm", MINE)
	economy.wall_clock = func() -> float: return Time.get_ticks_usec() / 1e6 + slept


func test_steps_follow_the_rate() -> void:
	economy.step_rate = 4.0
	for _frame: int in 9:
		economy.pass_time(0.125)
	expect([economy.get_step_number(), economy.get_step_fraction()], [4, 0.5])
	for seconds: float in [-0.2, NAN, INF]:
		economy.pass_time(seconds)
		expect_in(economy.get_last_error(), "`seconds` cannot be %s" % seconds)
	expect([economy.get_step_number(), economy.get_step_fraction()], [4, 0.5])


func test_a_long_time_is_caught_up_unless_it_is_to_be_dropped() -> void:
	var heard: Array = record(economy, ["caught_up"])
	economy.step_rate = 10.0
	economy.pass_time(HOUR)
	expect([economy.get_value("gold"), heard], [36_000, [["caught_up", 36_000 - 16]]])
	economy.drop_missed_time = true
	economy.pass_time(HOUR)
	expect([economy.get_value("gold"), economy.steps_behind], [36_016, 0])


func test_catching_up_keeps_to_its_budget_and_plays_as_steps_do() -> void:
	var restless: MicromachEconomy = new_economy("user://restless.mm", RESTLESS)
	var heard: Array = record(restless, ["caught_up"])
	restless.work_budget = 100
	restless.steps_behind = 1000
	while restless.steps_behind > 0 and failures.is_empty():
		var before: int = restless.steps_behind
		restless.pass_time(0.0)
		expect(before - restless.steps_behind in range(1, 101), true)
	var world: MicromachWorld = started(RESTLESS)
	for _step: int in 1000:
		world.step()
	expect([restless.get_state_hash(), heard], [world.get_state_hash(), [["caught_up", 1000]]])


func test_what_one_game_is_owed_does_not_go_to_the_next() -> void:
	var save: PackedByteArray = economy.save_state()
	for replace: Callable in [economy.reset, economy.load_state.bind(save)]:
		economy.steps_behind = 500
		replace.call()
		economy.steps_behind += 7
		await frames()
		expect(economy.get_value("gold"), 7)
	economy.steps_behind = -1
	expect_in(economy.get_last_error(), "`steps_behind` cannot be -1")


func test_a_save_that_is_made_while_catching_up_loses_no_step_and_adds_none() -> void:
	var restless: MicromachEconomy = new_economy("user://saved.mm", RESTLESS, ["a"])
	var saves: Array[PackedByteArray] = []
	var autosave: Callable = func() -> void: saves.append(restless.save_state())
	restless.value_changed.connect(autosave.unbind(4))
	restless.work_budget = 100
	restless.steps_behind = 1000
	restless.pass_time(0.0)
	var save: PackedByteArray = saves[0]
	expect([restless.save_to_file("user://behind.save"), restless.steps_behind > 0], [OK, true])
	var world: MicromachWorld = started(RESTLESS)
	world.advance(1000)
	for load_game: Callable in [
		restless.load_state.bind(save),
		restless.load_from_file.bind("user://behind.save"),
		restless.start_from_save.bind(restless.get_program(), save),
	]:
		restless.reset()
		expect(load_game.call(), OK)
		await until(func() -> bool: return restless.steps_behind == 0)
		expect(restless.get_state_hash(), world.get_state_hash())
	restless.steps_behind = 5
	expect([restless.load_state(save.slice(0, -1)), restless.steps_behind], [ERR_INVALID_DATA, 5])


func test_a_handler_that_passes_time_takes_no_step_twice() -> void:
	economy.watch("gold")
	economy.value_changed.connect(economy.pass_time.bind(0.0).unbind(4))
	economy.steps_behind = 500
	economy.pass_time(0.0)
	expect([economy.get_value("gold"), economy.steps_behind], [500, 0])


func test_an_end_stops_the_catching_up() -> void:
	var short: MicromachEconomy = new_economy("user://short.mm", MINE + '  end won : gold == 50 ""')
	var heard: Array = record(short, ["caught_up"])
	short.step_rate = 10.0
	short.pass_time(1e300)
	expect([short.steps_behind, heard], [0, [["caught_up", 50 - 16]]])


func test_a_frame_that_godot_cuts_off_counts_once_and_in_full() -> void:
	economy.step_rate = 100.0
	await frames(3)
	var began: int = Time.get_ticks_msec()
	var gold: int = economy.get_value("gold")
	for stall: int in [700, 200, 0, 0, 200, 200, 0, 0, 200, 200, 0, 0, 0]:
		OS.delay_msec(stall)
		await frames(1)
	# Godot gives no frame a `delta` of over 13 steps. The margin is for a frame at either end.
	var lost: float = (Time.get_ticks_msec() - began) / 10.0 - (economy.get_value("gold") - gold)
	expect([lost, absf(lost) < 30.0], [lost, true])


func test_sleep_is_caught_up_at_the_scale_of_time() -> void:
	expect(await _hours_earned_by(_sleep), 1)
	Engine.time_scale = 2.0
	expect(await _hours_earned_by(_sleep), 2)
	Engine.time_scale = 1.0
	expect(await _hours_earned_by(func() -> void: slept -= HOUR), 0)
	economy.drop_missed_time = true
	expect(await _hours_earned_by(_sleep), 0)


func test_a_paused_game_earns_nothing() -> void:
	var switches: Array[Callable] = [
		func(is_off: bool) -> void: get_tree().paused = is_off,
		func(is_off: bool) -> void: economy.set_process(not is_off),
		func(is_off: bool) -> void: Engine.time_scale = 0.0 if is_off else 1.0,
	]
	for switch: Callable in switches:
		var sleep_in_a_pause: Callable = func() -> void:
			switch.call(true)
			await frames()
			var paused_at: int = economy.get_step_number()
			_sleep()
			await frames()
			expect(economy.get_step_number(), paused_at)
			_sleep()
			switch.call(false)
		expect(await _hours_earned_by(sleep_in_a_pause), 0)


func test_a_pause_with_no_frame_in_it_earns_nothing() -> void:
	var leave_and_return: Callable = func() -> void:
		get_tree().paused = true
		_sleep()
		get_tree().paused = false
	expect(await _hours_earned_by(leave_and_return), 0)


func _sleep() -> void:
	slept += HOUR


func _hours_earned_by(absence: Callable) -> int:
	economy.step_rate = 240.0
	await frames(3)
	var gold: int = economy.get_value("gold")
	await absence.call()
	await frames(3)
	return roundi((economy.get_value("gold") - gold) / economy.step_rate / HOUR)
