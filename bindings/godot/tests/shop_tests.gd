extends "suite.gd"
## Totals, quotes, buy-max, waits, transactions and overrides.

const STORE: String = """
	let rate = 2  let base = 10
	pool gold at 35 max 100  pool swords  real pool dust
	auto any source mine  mine -rate-> gold
	auto source mill  mill -0.5-> dust
	user action buy { gold -base + 5 * swords-> drain  source --> swords }
	user action bulk(n in 1..9) { gold -n-> drain }
	user action gamble { source -roll(2, 6)-> swords }
"""


func test_totals_tell_what_was_earned_spent_and_lost() -> void:
	var economy: MicromachEconomy = new_economy("user://totals.mm", STORE)
	economy.totals = ["gold", "dust"]
	economy.advance(10)
	economy.fire("buy")
	economy.add_amount("gold", 1)
	expect(economy.get_total("gold"), _total(21, 10))
	expect(economy.get_total("gold", economy.PERIOD_LAST_STEP), _total(2, 0))
	expect(economy.get_total("gold", economy.PERIOD_LAST_FIRING), _total(0, 10))
	var causes: Dictionary = economy.get_total_by_cause("gold")
	expect([causes.mine, causes.buy, causes[""]], [_total(20, 0), _total(0, 10), _total(1, 0)])
	expect(str(economy.get_total("dust")["earned"]), "5")
	economy.clear_totals()
	economy.advance(1000)
	expect(economy.get_total("gold"), _total(54, 0, 2000 - 54))


func test_totals_that_are_not_kept_are_an_error() -> void:
	var economy: MicromachEconomy = new_economy("user://no_totals.mm", STORE)
	expect(economy.get_total("gold"), {})
	expect_in(economy.get_last_error(), "`gold`")
	economy.totals = ["gld"]
	expect_in(economy.get_last_error(), "the model has no `gld`")
	expect(economy.totals, PackedStringArray())
	economy.get_total("gold", 3)
	expect_in(economy.get_last_error(), "`period` cannot be 3")


func test_a_quote_counts_rising_prices_and_changes_nothing() -> void:
	var world: MicromachWorld = started(STORE)
	var before: String = world.get_state_hash()
	var quote: Dictionary = world.get_quote("buy", 0, 3)
	expect([quote["count"], quote["refusal"]["reason"]], [2, "lacking"])
	expect([_line(quote, "gold").taken, _line(quote, "swords").given], [45, 3])
	expect(_line(world.get_quote_with("bulk", [4], 0, 2), "gold").taken, 8)
	var dice: Dictionary = _line(world.get_quote("gamble"), "swords")
	expect([dice.given, dice.given_most, world.get_state_hash()], [2, 12, before])


func test_buy_max_is_what_can_be_fired() -> void:
	var world: MicromachWorld = started(STORE)
	expect([world.count_firings("buy"), world.count_firings("buy", 0, 1)], [2, 1])
	expect([world.count_firings_with("bulk", [4]), world.fire("buy", 0, 99)], [8, 2])
	expect(world.count_firings("buy", 0, -1), 0)
	expect_in(world.get_last_error(), "`most` cannot be -1")


func test_the_wait_is_told_in_steps_and_in_seconds() -> void:
	var economy: MicromachEconomy = new_economy("user://wait.mm", STORE)
	expect([economy.get_steps_until("buy"), economy.get_seconds_until("buy")], [0, 0.0])
	economy.set_amount("gold", 0)
	expect([economy.get_steps_until("buy"), economy.get_steps_until("buy", 0, 4)], [5, -1])
	expect([economy.get_steps_until_with("bulk", [7]), economy.get_seconds_until("buy")], [4, INF])
	economy.step_rate = 2.0
	economy.pass_time(0.25)
	expect([economy.get_seconds_until("buy"), economy.get_value("gold")], [2.25, 0])
	economy.set_amount("swords", 1000)
	expect(economy.get_seconds_until("buy"), INF)


func test_a_transaction_stands_whole_or_leaves_no_trace() -> void:
	var world: MicromachWorld = started(STORE)
	world.watch("gold")
	var before: String = world.get_state_hash()
	var heard: Array = record(world, ["value_changed"])
	var buy: Callable = func(times: int) -> bool:
		var bought: int = world.fire("buy", 0, times)
		expect(heard, [])
		return bought == times
	expect([world.transact(buy.bind(3)), world.get_state_hash(), heard], [false, before, []])
	expect([world.transact(buy.bind(2)), heard], [true, [["value_changed", "gold", 10, 35, 0]]])


func test_a_transaction_that_is_misused_says_so_and_is_closed() -> void:
	var world: MicromachWorld = started(STORE)
	expect(world.transact(func() -> void: world.fire("buy")), false)
	expect_in(world.get_last_error(), "neither true nor false")
	expect([world.transact(Callable()), world.get_value("gold")], [false, 35])
	var overreach: Callable = func() -> bool:
		expect([world.reset(), world.transact(func() -> bool: return true)], [ERR_BUSY, false])
		return world.fire("buy") == 1
	expect([world.transact(overreach), world.get_value("gold"), world.reset()], [true, 25, OK])


func test_overrides_give_another_program_or_name_the_path() -> void:
	var program: MicromachProgram = compile(STORE)
	for number: Variant in [7, 7.0, "7", MicromachBigNumber.of(7.0)]:
		var world: MicromachWorld = new_world()
		world.start(program.with_overrides({"rate": number}))
		world.step()
		expect(world.get_value("gold"), 42)
		expect(world.get_program().get_fingerprint() == program.get_fingerprint(), false)
	expect_in(program.with_overrides({"rat": 1}).get_error_text(), "did you mean `rate`?")
	for number: Variant in [null, NAN, "1 + gold", 9007199254740993.0]:
		expect_in(program.with_overrides({"rate": number}).get_error_text(), "override `rate`")


func test_overrides_retune_a_running_economy_and_outlive_an_edit() -> void:
	var economy: MicromachEconomy = new_economy("user://event.mm", STORE)
	var heard: Array = record(economy, ["model_failed"])
	economy.overrides = JSON.parse_string('{"rate": 5}')
	economy.step()
	economy.overrides = {"rat": 9}
	expect([heard.size(), economy.overrides], [1, {"rate": 5.0}])
	economy.model.source = (STORE + "pool more").to_utf8_buffer()
	economy.step()
	economy.overrides = {}
	economy.step()
	expect(economy.get_value("gold"), 35 + 5 + 5 + 2)


func _total(earned: int, spent: int, lost: int = 0) -> Dictionary:
	return {"earned": earned, "spent": spent, "lost": lost}


func _line(quote: Dictionary, pool: String) -> Dictionary:
	for line: Dictionary in quote["lines"]:
		if line.path == pool:
			return line
	return {"taken": null, "given": null, "given_most": null}
