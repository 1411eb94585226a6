extends "suite.gd"
## Compiling, and model files as resources.


func test_errors_have_their_place_and_fix() -> void:
	var program: MicromachProgram = compile("pool gold\nsource mine  mine --> gld")
	expect(program.is_valid(), false)
	expect_in(program.get_error_text(), "did you mean `gold`?")
	var error: Dictionary = program.get_diagnostics()[0]
	expect([error.is_error, error.file, error.line, error.column], [true, "test.mm", 2, 23])
	expect(program.amend({"more": "pool gld"}).is_valid(), false)


func test_a_source_must_be_text() -> void:
	expect_in(MicromachProgram.compile({"a": 3}).get_error_text(), "`a` is neither")


func test_a_section_amends_a_copy() -> void:
	var program: MicromachProgram = compile("pool gold")
	var amended: MicromachProgram = program.amend({"more": "pool gems"})
	expect([program.has_path("gems"), amended.has_path("gems")], [false, true])
	expect(program.get_fingerprint() == amended.get_fingerprint(), false)


func test_nodes_are_listed() -> void:
	var nodes: Dictionary = {}
	for node: Dictionary in compile(SHOP).get_nodes():
		nodes[node.path] = [node.kind, node.when, node.definition, node.instance_pool]
	expect(nodes["half"][0], "let")
	expect(nodes["towers"], ["pool", "passive", "Tower", ""])
	expect(nodes["towers.sell"], ["drain", "user", "", "towers"])


func test_a_file_loads_as_editors_save_it() -> void:
	var text: String = "pool größe at 3\r\n"
	var forms: Dictionary = {
		"user://plain.mm": text.to_utf8_buffer(),
		"user://marked.mmach": PackedByteArray([0xEF, 0xBB, 0xBF]) + text.to_utf8_buffer(),
		"user://wide.MM": PackedByteArray([0xFF, 0xFE]) + text.to_utf16_buffer(),
	}
	for path: String in forms:
		var bytes: PackedByteArray = forms[path]
		write_bytes(path, bytes)
		var model: MicromachModel = load(path)
		expect([path, model.get_program().has_path("größe")], [path, true])
