extends "suite.gd"
## The model's file and saved games.


func test_a_model_that_starts_broken_starts_once_it_is_mended() -> void:
	var economy: MicromachEconomy = new_economy("user://broken.mm", "Pool gold")
	var heard: Array = record(economy, ["model_failed", "model_started"])
	await frames()
	expect([economy.is_started(), heard.size(), heard[0][0]], [false, 1, "model_failed"])
	write("user://broken.mm", "pool gold at 3")
	await economy.model_started
	expect(economy.get_value("gold"), 3)


func test_a_file_caught_half_saved_is_not_taken_up() -> void:
	var economy: MicromachEconomy = new_economy("user://half.mm", "pool a  pool b")
	economy.set_amount("b", 5)
	economy.hot_reload = false
	for text: String in ["", "", "pool a", "pool a  pool b  pool c", "pool a  pool b  pool c"]:
		write("user://half.mm", text)
		OS.delay_msec(MicromachModel.MSEC_BETWEEN_POLLS)
		economy.model.poll_file()
	expect(economy.get_values(["b", "c"]), PackedInt64Array([5, 0]))


func test_two_economies_do_not_hurry_each_other_into_a_half_saved_file() -> void:
	var economy: MicromachEconomy = new_economy("user://two.mm", "pool a  pool b")
	write("user://two.mm", "pool a")
	economy.model.poll_file()
	economy.model.poll_file()
	expect(economy.get_program().has_path("b"), true)


func test_used_files_and_tables_are_fetched_and_followed() -> void:
	write("user://part.mm", 'table items = "prices.csv"  let cost = items.ore.price')
	var economy: MicromachEconomy = new_economy("user://whole.mm", 'pool gold  use "part.mm"')
	expect_in(economy.get_last_error(), "prices.csv")
	write("user://prices.csv", "item,price\nore,2")
	await until(economy.is_started)
	economy.set_amount("gold", 7)
	economy.hot_reload = false
	var costs: Array = []
	for text: String in ["", "", "item,price\nore,3", "item,price\nore,35", "item,price\nore,35"]:
		write("user://prices.csv", text)
		OS.delay_msec(MicromachModel.MSEC_BETWEEN_POLLS)
		economy.model.poll_file()
		costs.append(economy.get_value("cost"))
	expect([costs, economy.get_value("gold")], [[2, 2, 2, 2, 35], 7])


func test_text_set_by_the_game_is_not_undone_by_an_unchanged_file() -> void:
	var economy: MicromachEconomy = new_economy("user://set.mm", "pool a")
	economy.model.source = "pool a  pool b".to_utf8_buffer()
	await get_tree().create_timer(0.6).timeout
	expect(economy.get_program().has_path("b"), true)


func test_a_watch_of_what_the_model_lacks_begins_when_it_comes() -> void:
	var economy: MicromachEconomy = new_economy("user://later.mm", "pool a", ["b"])
	economy.model.source = "pool a  pool b".to_utf8_buffer()
	var heard: Array = record(economy, ["value_changed"])
	economy.set_amount("b", 1)
	expect(heard, [["value_changed", "b", 1, 0, 0]])


func test_a_failed_save_or_load_says_why_and_loses_nothing() -> void:
	var economy: MicromachEconomy = new_economy("user://files.mm", SHOP)
	expect(economy.save_to_file("user://game.save"), OK)
	expect(economy.save_to_file("user://no/such/folder/game.save") == OK, false)
	expect_in(economy.get_last_error(), "user://no/such/folder/game.save")
	economy.step()
	expect(economy.load_from_file("user://missing.save"), ERR_FILE_NOT_FOUND)
	expect_in(economy.get_last_error(), "user://missing.save")
	expect(economy.load_from_file("user://files.mm"), ERR_INVALID_DATA)
	expect(economy.get_value("gold"), 11)
	expect([economy.load_from_file("user://game.save"), economy.get_value("gold")], [OK, 10])
