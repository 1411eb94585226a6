// Compiling, diagnostics and inspection.
#include "check.h"

static void the_library_matches_the_header(void) {
  EQUAL(mm_abi_version(), MM_ABI_VERSION);
  CHECK(mm_simulation_version() >= 1);
  CONTAINS(mm_version(), ".");
  for (mm_status status = MM_OK; status <= MM_ERROR_NOT_CHOICE; status++) {
    CHECK(status == MM_ERROR_OTHER || strcmp(mm_status_text(status), mm_status_text(-1)) != 0);
  }
}

static void every_error_is_reported_with_its_place(void) {
  mm_source sources[] = {source_of("pool gold"),
                         {"second.mm?", "drain tax\ngolf --> tax\ngold --> tux", 9, 35}};
  mm_program *program = NULL;
  mm_report *report;
  mm_diagnostic found[2];
  uint32_t count;
  EQUAL(mm_program_compile(sources, 2, &program, &report), MM_ERROR_COMPILE);
  CHECK(program == NULL);
  EQUAL(mm_report_diagnostics(report, NULL, 0, 0, &count), MM_ERROR_BUFFER_TOO_SMALL);
  EQUAL(count, 2);
  OK(mm_report_diagnostics(report, found, 2, sizeof *found, &count));
  EQUAL(found[0].severity, MM_SEVERITY_ERROR);
  EQUAL(strcmp(found[0].file.data, "second.mm"), 0);
  EQUAL(found[1].line, 3);
  EQUAL(found[1].column, 10);
  EQUAL(found[0].code.data[0], 'E');
  EQUAL(found[0].message.length, strlen(found[0].message.data));
  CONTAINS(found[0].message.data, "golf");
  CONTAINS(found[0].help.data, "gold");
  CONTAINS(mm_report_text(report, NULL), found[1].rendered.data);
  mm_report_free(report);
}

static void a_warning_comes_with_a_program(void) {
  mm_source source = source_of("pool gold  drain tax  gold --> tax");
  mm_program *program;
  mm_report *report;
  mm_diagnostic found[8];
  uint32_t count;
  OK(mm_program_compile(&source, 1, &program, &report));
  OK(mm_report_diagnostics(report, found, 8, sizeof *found, &count));
  CHECK(count > 0);
  EQUAL(found[0].severity, MM_SEVERITY_WARNING);
  mm_report_free(report);
  mm_program_free(program);
}

static void a_source_may_be_utf16(void) {
  mm_source source = {"wide.mm", "\xFF\xFEp\0o\0o\0l\0 \0g\0", MM_NUL_TERMINATED, 14};
  mm_program *wide, *plain = compile("pool g // the same");
  OK(mm_program_compile(&source, 1, &wide, NULL));
  EQUAL(mm_program_fingerprint(wide), mm_program_fingerprint(plain));
  mm_program_free(wide);
  mm_program_free(plain);
}

static void amending_leaves_the_old_program(void) {
  mm_program *old = compile(FORGE), *amended;
  mm_source section = source_of("pool gems at 7");
  mm_node_info info;
  OK(mm_program_amend(old, &section, 1, &amended, NULL));
  CHECK(mm_program_fingerprint(old) != mm_program_fingerprint(amended));
  EQUAL(mm_program_node(old, node("gems"), &info, sizeof info), MM_ERROR_UNKNOWN_NODE);
  mm_program_free(old);
  OK(mm_program_node(amended, node("gems"), &info, sizeof info));
  OK(mm_program_node(amended, node("gold"), &info, sizeof info));
  mm_program_free(amended);
}

static void nodes_are_listed(void) {
  mm_program *program = compile(FORGE);
  mm_node_info nodes[16], info;
  uint32_t count;
  OK(mm_program_nodes(program, nodes, 16, sizeof *nodes, &count));
  EQUAL(count, 9);
  for (uint32_t index = 0; index < count; index++) EQUAL(nodes[index].node, node(nodes[index].path.data));
  EQUAL(nodes[2].node, node("smith"));
  EQUAL(nodes[2].kind, MM_KIND_CONVERTER);
  CHECK((nodes[2].modifiers & MM_MODIFIER_USER) && (nodes[2].modifiers & MM_MODIFIER_INSTANT));
  EQUAL(nodes[2].line, 2);
  CONTAINS(nodes[4].definition.data, "Tower");
  OK(mm_program_node(program, node("towers.rank"), &info, sizeof info));
  EQUAL(info.kind, MM_KIND_LET);
  EQUAL(info.instance_pool, node("towers"));
  mm_program_free(program);
}

static void text_is_copied_whole_or_not_at_all(void) {
  mm_program *program = compile(FORGE);
  char text[10] = "untouched";
  uint64_t size;
  EQUAL(mm_program_path(program, node("towers.xp"), text, 9, &size), MM_ERROR_BUFFER_TOO_SMALL);
  EQUAL(size, 10);
  CONTAINS(text, "untouched");
  OK(mm_program_path(program, node("towers.xp"), text, 10, NULL));
  EQUAL(strcmp(text, "towers.xp"), 0);
  OK(mm_program_message(program, node("won"), 0, text, 10, NULL));
  EQUAL(strcmp(text, "An army"), 0);
  EQUAL(mm_program_message(program, node("won"), 1, text, 10, NULL), MM_ERROR_UNKNOWN_NODE);
  mm_program_free(program);
}

static void a_shared_program_outlives_its_world(void) {
  mm_world *world = start(FORGE);
  mm_program *program = mm_program_share(mm_world_program(world));
  mm_node_info info;
  mm_world_free(world);
  OK(mm_program_node(program, node("gold"), &info, sizeof info));
  mm_program_free(program);
  CHECK(mm_program_share(NULL) == NULL);
}

void test_programs(void) {
  a_shared_program_outlives_its_world();
  the_library_matches_the_header();
  every_error_is_reported_with_its_place();
  a_warning_comes_with_a_program();
  a_source_may_be_utf16();
  amending_leaves_the_old_program();
  nodes_are_listed();
  text_is_copied_whole_or_not_at_all();
}
