// Plays the scenes through the C ABI, by the script of src/script.rs, and fails unless each reaches its
// pinned hash. It shows that a library as it is shipped plays the same game. Run it in the repository's root.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "micromach.h"

#define HERE "crates/micromach-lockstep/"

enum { STEPS = 10000, SEED = 2013, MOST = 4096, MOST_PARAMETERS = 8, MOST_BYTES = 1 << 16 };

typedef struct {
  mm_node node;
  mm_instance instance;
} Button;

static mm_world *world;
static mm_node_info nodes[MOST];
static uint32_t node_count;

static void check(mm_status status) {
  if (status == MM_OK) return;
  printf("error: %s\n", mm_status_text(status));
  exit(EXIT_FAILURE);
}

// The size is 0 if there is no such file.
static mm_source read_source(const char *name, const char *path, char *bytes) {
  mm_source source = {name, bytes, MM_NUL_TERMINATED, 0};
  FILE *file = fopen(path, "rb");
  if (file) {
    source.size = fread(bytes, 1, MOST_BYTES, file);
    (void)fclose(file);
  }
  return source;
}

static void start(const char *scene) {
  static char model[MOST_BYTES], table[MOST_BYTES];
  static const char *const folders[] = {"examples/", HERE};
  mm_source sources[] = {{NULL, NULL, 0, 0}, read_source("guild.csv", HERE "guild.csv", table)};
  for (int i = 0; i < 2 && sources[0].size == 0; i++) {
    char path[128];
    (void)snprintf(path, sizeof path, "%s%s.mm", folders[i], scene);
    sources[0] = read_source(scene, path, model);
  }
  mm_program *program = NULL;
  mm_options options;
  check(mm_program_compile(sources, 2, &program, NULL));
  check(mm_options_init(&options, sizeof options));
  options.seed = SEED;
  check(mm_world_new(program, &options, &world, NULL));
  check(mm_program_nodes(program, nodes, MOST, sizeof *nodes, &node_count));
  mm_program_free(program);
}

static uint32_t list_buttons(Button *buttons) {
  static mm_instance instances[MOST];
  uint32_t count = 0;
  for (const mm_node_info *info = nodes; info < nodes + node_count; info++) {
    if (!(info->modifiers & MM_MODIFIER_USER)) continue;
    uint32_t found = 1;
    instances[0] = MM_NO_INSTANCE;
    if (info->instance_pool != MM_NO_NODE) {
      check(mm_world_instances(world, info->instance_pool, MM_NO_INSTANCE, instances, MOST - count,
                               sizeof *instances, &found));
    }
    for (uint32_t i = 0; i < found && count < MOST; i++)
      buttons[count++] = (Button){info->node, instances[i]};
  }
  return count;
}

static void fire(Button button, uint32_t times) {
  static mm_instance instances[MOST];
  mm_parameter parameters[MOST_PARAMETERS];
  mm_argument arguments[MOST_PARAMETERS] = {{0, 0}};
  uint32_t count = 0, found = 0;
  uint64_t turn = 0;
  check(mm_world_step_number(world, &turn));
  check(mm_program_parameters(mm_world_program(world), button.node, parameters, MOST_PARAMETERS,
                              sizeof *parameters, &count));
  for (uint32_t i = 0; i < count; i++, turn++) {
    const mm_parameter *parameter = &parameters[i];
    if (parameter->pool == MM_NO_NODE) {
      const int64_t number = parameter->min + (int64_t)(turn % 7);
      arguments[i].number = number < parameter->max ? number : parameter->max;
      continue;
    }
    const mm_status listed = mm_world_instances(world, parameter->pool, button.instance, instances, MOST,
                                                sizeof *instances, &found);
    if (listed != MM_OK || found == 0) return;
    arguments[i].instance = instances[turn % found];
  }
  const mm_status status =
      mm_world_fire_with(world, button.node, button.instance, arguments, count, times, NULL);
  if (status != MM_ERROR_UNKNOWN_INSTANCE) check(status);
}

static uint64_t hash(void) {
  uint64_t value = 0;
  check(mm_world_hash(world, &value));
  return value;
}

static void play(uint32_t step) {
  static Button buttons[MOST];
  const uint32_t count = list_buttons(buttons);
  if (step % 8 == 0) {
    for (uint32_t i = 0; i < count; i++) {
      const mm_status status = mm_world_activate(world, buttons[i].node, buttons[i].instance);
      if (status != MM_ERROR_ARGUMENT_COUNT) check(status);
    }
  } else if (step % 4 == 1) {
    for (uint32_t i = count; i > 0; i--) fire(buttons[i - 1], 1);
  } else if (count > 0) {
    fire(buttons[step % count], 2);
  }
  mm_node end = MM_NO_NODE;
  check(mm_world_step(world));
  check(mm_world_ended(world, &end));
  if (end != MM_NO_NODE) check(mm_world_reset(world, hash()));
}

// Saves and loads the world, and gives a checksum of the saves so far, by which two platforms' can be
// compared.
static uint32_t reopen(uint32_t checksum) {
  static unsigned char save[MOST_BYTES];
  uint64_t size = 0;
  check(mm_world_save(world, save, sizeof save, &size));
  check(mm_world_reset(world, 0));
  check(mm_world_load(world, save, size, NULL));
  for (uint64_t i = 0; i < size; i++) checksum = checksum * 16777619U + save[i];
  return checksum;
}

int main(void) {
  FILE *pinned = fopen(HERE "hashes.txt", "r");
  char expected[17], reached[17], scene[64];
  int scenes = 0, wrong = 0;
  uint32_t checksum = 0;
  for (; pinned && fscanf(pinned, "%16s %63s", expected, scene) == 2; scenes++) {
    start(scene);
    for (uint32_t step = 0; step < STEPS; step++) {
      if (step == STEPS / 2) checksum = reopen(checksum);
      play(step);
    }
    (void)snprintf(reached, sizeof reached, "%016" PRIx64, hash());
    if (strcmp(reached, expected) != 0) {
      printf("%s reaches %s, and not %s\n", scene, reached, expected);
      wrong++;
    }
    mm_world_free(world);
  }
  printf("%d of %d scenes reach the pinned hashes, by saves %08" PRIx32 "\n", scenes - wrong, scenes,
         checksum);
  return scenes > 0 && wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
