// Every call of the C++ headers. The rules behind them are tested in C and Rust.

// Unreal and windows.h define these.
#define check(condition) static_assert(false)
#define verify(condition) static_assert(false)
#define ensure(condition) static_assert(false)

#include "micromach_files.hpp"

#include <type_traits>

using namespace micromach;

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)

namespace {
std::size_t allocations = 0;

void expect(bool holds, const char *what, int line) {
  if (holds) return;
  std::fprintf(stderr, "header.cpp:%d: %s\n", line, what);
  std::exit(EXIT_FAILURE);
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

constexpr std::string_view forge = R"(
  auto source mine   pool gold max 100   mine -3-> gold   let half = gold / 2
  user instant converter smith   pool swords   gold -10-> smith   smith --> swords
  pool camps of Camp max 4   Camp() { pool xp at 1   pool tents of Tent max 2 }   Tent() { pool beds }
  end won : swords >= 3 "An army")";

World start(const Options &options = {}) {
  return World::start(Program::compile("forge.mm", forge).value(), options).value();
}

static_assert(!std::is_constructible_v<bool, Result<std::uint32_t>> && !std::is_copy_constructible_v<World>);

void programs() {
  Report report;
  const auto broken = Program::compile({{"a.mm", "pool gold"}, {"b.mm", "golf --> gold"}}, &report);
  EXPECT(!broken.ok() && broken.error().status == MM_ERROR_COMPILE && has(broken.error().message, "b.mm"));
  EXPECT(report.diagnostics().size() == 1 && has(view(report.diagnostics()[0].help), "gold"));

  const Program program = Program::compile("forge.mm", forge).value();
  const Program amended = program.amend({{"mod.mm", "pool gems"}}).value();
  EXPECT(amended.nodes().size() == program.nodes().size() + 1 &&
         amended.fingerprint() != program.fingerprint());
  const auto gems = amended.info(node("gems"));
  EXPECT(gems && view(gems->file) == "mod.mm" && !program.info(node("gems")));
  EXPECT(program.path(node("camps.xp")) == "camps.xp" && program.path(node("gems")).empty());
  EXPECT(program.message(node("won")) == "An army");

  Options options;
  options.policy = 9;
  EXPECT(has(World::start(program, options).error().message, "policy"));
}

void playing() {
  Options options;
  options.seed = 5;
  World world = start(options);
  EXPECT(world.step().ok() && world.advance(2).value() == 2 && world.step_number().value() == 3);
  EXPECT(world.get(node("gold")).value() == 9 && world.get_real("half").value() == 4.5);
  EXPECT(world.capacity(std::string("gold")).value() == 100 && world.options().value().seed == 5);
  EXPECT(has(world.get("glod").error().message, "`glod`") && world.get("").value_or(-1) == -1);
  std::vector<std::int64_t> values;
  EXPECT(world.get_many({node("half"), node("gold")}, values).ok() &&
         values == std::vector<std::int64_t>{4, 9});

  const Refusal refusal = world.why_not("smith").value();
  EXPECT(refusal.reason == Reason::lacking && refusal.node == node("gold") &&
         refusal.text == "`gold` lacks 1");
  EXPECT(world.why_not("gold").error().status == MM_ERROR_NOT_USER);
  EXPECT(world.set("gold", 20).ok() && world.add("gold", 5).ok() && world.can_fire("smith").value());
  EXPECT(world.fire("smith", 9).value() == 2 && world.refusal().value().amount == 5);
  EXPECT(world.add("gold", 5).ok() && world.activate("smith").ok() && world.step().ok());
  EXPECT(world.ended().value() == node("won"));
  EXPECT(world.reset(1).ok() && world.ended().value() == Node::none);
  EXPECT(world.clear_faults().ok() && world.faults().value() == 0 && world.dropped_events().value() == 0);

  const World moved = std::move(world);
  EXPECT(world.step().error().status == MM_ERROR_NULL_ARGUMENT); // NOLINT: the use after a move is the test.
}

void instances_and_events() {
  World world = start();
  const Instance first = world.spawn("camps", 7).value(), second = world.spawn("camps").value();
  const Instance tent = world.spawn({"camps.tents", second}).value();
  EXPECT(world.outer_instance(tent).value() == second && world.instance_number(second).value() == 2);
  EXPECT(world.set({node("camps.xp"), second}, 5).ok() && world.get("camps[2].xp").value() == 5);
  EXPECT(world.find("camps[1].xp").value().instance == first && world.reserve("camps", 4).ok());

  std::vector<Instance> camps(9);
  std::vector<std::int64_t> xp;
  EXPECT(world.instances("camps", camps).ok() && camps == std::vector{first, second});
  EXPECT(world.get_all("camps.xp", xp).ok() && xp == std::vector<std::int64_t>{1, 5});
  EXPECT(!world.instances("gold", camps).ok() && camps.size() == 2);

  std::vector<Event> events;
  EXPECT(world.watch("gold").ok() && world.step().ok() && world.unwatch("gold").ok() && world.step().ok());
  EXPECT(world.set_tag(second, 8).ok() && world.tag(second).value() == 8);
  const auto handle = [&](const Event &event) {
    events.push_back(event);
    if (event.kind == EventKind::changed) world.despawn(first).value();
  };
  EXPECT(world.poll(handle).ok() && events.size() == 5 && events[3].new_value == 3);
  EXPECT(events[4].kind == EventKind::ended && events[4].instance == first && events[4].tag == 7);
  EXPECT(world.mute_events(true).ok() && world.despawn(second).ok() && world.poll(handle).ok());
  EXPECT(events.size() == 5);
}

void saving() {
  World world = start();
  std::vector<std::byte> snapshot;
  EXPECT(world.step().ok() && world.snapshot(snapshot).ok());
  const World copy = world.clone().value();
  const auto save = world.save().value();
  EXPECT(world.step().ok() && world.hash().value() != copy.hash().value());
  EXPECT(world.restore(snapshot).ok() && world.hash().value() == copy.hash().value());
  EXPECT(world.load(snapshot).error().status == MM_ERROR_BAD_SAVE);

  const Report changes = world.reload(world.program().amend({{"mod.mm", "pool gems at 2"}}).value()).value();
  EXPECT(changes.changes().size() == 1 && changes.changes()[0].kind == MM_CHANGE_ADDED);
  EXPECT(world.step().ok() && has(world.load(save).value().text(), "gems") && world.get("gold").value() == 3);
}

void parking() {
  World world = start();
  EXPECT(world.step().ok() && world.set("swords", 2).ok());
  const auto save = world.save().value();
  const Program bare = Program::compile("bare.mm", "pool gold").value();
  Report report;
  World later = World::from_save(bare, save.data(), save.size(), &report, 5000).value();
  EXPECT(has(report.text(), "swords") && later.options().value().memory_budget == 5000);
  const Parked swords = later.parked().value().back();
  EXPECT(swords.path == "swords" && swords.amount == 2 && has(swords.text, "swords"));
  EXPECT(swords.amount_big.mantissa == 2 && swords.key.empty());
  EXPECT(later.forget("swords").value() && !later.forget("swords").value());
  EXPECT(later.load(save).ok() && later.forget_all().ok() && later.parked().value().empty());
  const Program other = Program::compile("other.mm", "pool stars").value();
  EXPECT(World::from_save(other, save.data(), save.size()).error().status == MM_ERROR_FOREIGN_SAVE);
}

void files_are_fetched_and_followed() {
  std::map<std::string, std::string> disk{
      {"game/main.mm", R"(use "parts/shop.mm")"},
      {"game/parts/shop.mm", R"(table items = "../items.csv"  let cost = items.ore.price)"}};
  ModelFiles files("game/main.mm", [&](const std::string &path) {
    return disk.count(path) ? std::optional(disk[path]) : std::nullopt;
  });
  const auto cost = [&] { return World::start(files.compile().value()).value().get("cost").value(); };
  Report report;
  EXPECT(!files.compile(&report).ok() && report.missing_sources().at(0) == "game/items.csv");
  EXPECT(!files.poll() && !files.poll());
  disk["game/items.csv"] = "item,price\nore,2";
  EXPECT(!files.poll() && files.poll() && cost() == 2 && !files.poll());
  for (const char *half_saved : {"", "", "item,price\nore,3", "item,price\nore,35"}) {
    disk["game/items.csv"] = half_saved;
    EXPECT(!files.poll() && cost() == 2);
  }
  EXPECT(files.poll() && cost() == 35);
  disk["game/main.mm"] = "let cost = 1";
  EXPECT(!files.poll() && files.poll() && cost() == 1);
  disk["game/items.csv"] = "item,price\nore,4";
  EXPECT(!files.poll() && !files.poll());
  EXPECT(ModelFiles("no/such.mm").compile().error().message == "cannot read no/such.mm" && !read_file("."));
}

void actions_and_real_amounts() {
  const Program program = Program::compile({{"shop.mm", R"(
    table items = "items.csv"   choice last of items   real pool gold at 2.5 max 1e500
    Hero { pool xp }   pool heroes of Hero
    for item in items { user action buy[item](n in 0..9) { gold -n * item.price-> drain  set last = item } }
    user action train(hero in heroes, n in 1..5) { source -n-> hero.xp  require hero.xp < 6 "Too wise" })"},
                                            {"items.csv", "item,price\nore,2\nrope,0.25"}})
                              .value();
  using Texts = std::vector<std::string_view>;
  EXPECT(program.members(node("buy")) == Texts{"buy.ore", "buy.rope"} &&
         program.members(node("gold")).empty());
  EXPECT(program.keys(node("last")) == Texts{"ore", "rope"} &&
         program.parameters(node("train")).at(1).max == 5);

  World world = World::start(program).value();
  EXPECT(world.can_fire_with("buy.ore", {0}).value() && !world.can_fire_with("buy.ore", {2}).value());
  EXPECT(world.refusal().value().amount_big.mantissa == 1.5);
  EXPECT(world.fire_with("buy.rope", {3}, 2).value() == 2 && world.choice("last").value() == "rope");
  EXPECT(world.choice("gold").error().status == MM_ERROR_NOT_CHOICE);
  EXPECT(world.fire("train").error().status == MM_ERROR_ARGUMENT_COUNT);
  const Instance hero = world.spawn("heroes").value();
  EXPECT(world.fire_with("train", std::vector<Argument>{hero, 4}).value() == 1);
  const Refusal refusal = world.why_not("train", {hero, 2}).value();
  EXPECT(refusal.reason == Reason::required && refusal.text == "Too wise");

  EXPECT(world.get_real("gold").value() == 1 && world.capacity_big("gold").value().exponent == 500);
  EXPECT(world.set_big("gold", {1.5, 400}).ok() && world.add_big("gold", world.get_big("gold").value()).ok());
  EXPECT(world.get_big("gold").value().mantissa == 3 && world.get_big("gold").value().exponent == 400);
}

Program market() {
  return Program::compile({{"market.mm", R"(
    table items = "items.csv"   let rate = 3
    auto any source mine   pool gold at 20 max 25   mine -rate-> gold   pool gems
    for item in items {
      pool owned[item]
      user action buy[item] { gold -item.price + owned[item]-> drain   source --> owned[item] }
    }
    user action dig(n in 1..3) { gold -10 * n-> drain   source -6 dice-> gems }
    Hero { pool xp at 1   real pool fame   user action rest { xp --> drain } }   pool heroes of Hero max 4)"},
                           {"items.csv", "item,price\nore,5\nrope,24\nmoon,99"}})
      .value();
}

void quotes() {
  World world = World::start(market()).value();
  const std::uint64_t before = world.hash().value();
  Quote quote;
  EXPECT(world.quote("buy.ore", {}, 4, quote).ok() && quote.possible == 3 && quote.lines.size() == 2);
  EXPECT(quote.line(node("gold")).taken.most.whole == 5 + 6 + 7 + 8 &&
         world.refusal().value().node == node("gold"));
  EXPECT(quote.line(node("owned.ore")).given.least.whole == 4 &&
         quote.line(node("gems")).given.most.whole == 0);
  EXPECT(world.quote("dig", {2}, 1, quote).ok() && quote.line(node("gold")).taken.least.whole == 20);
  EXPECT(quote.line(node("gems")).given.least.whole == 1 && quote.line(node("gems")).given.most.whole == 6);
  EXPECT(world.quote("gold", {}, 1, quote).error().status == MM_ERROR_NOT_USER);
  EXPECT(quote.possible == 0 && quote.lines.empty());

  EXPECT(world.count_firings("buy.ore", {}, 99).value() == 3 &&
         world.count_firings("dig", {1}, 1).value() == 1);
  const Wait rope = world.steps_until("buy.rope", {}, 50).value(),
             deep = world.steps_until("dig", {3}, 50).value();
  EXPECT(rope.found && rope.steps == 2 && !deep.found && deep.steps == 50);
  EXPECT(!world.steps_until("buy.rope", {}, 50, 0).value().found && world.hash().value() == before);

  const Instance hero = world.spawn("heroes").value();
  EXPECT(world.quote({"heroes.rest", hero}, {}, 1, quote).ok());
  EXPECT(quote.line(node("heroes.xp"), hero).taken.most.whole == 1 &&
         quote.line(node("heroes.xp")).taken.most.whole == 0);
}

void totals() {
  EXPECT(World::start(market()).value().total("gold", Period::running).error().status == MM_ERROR_NO_TOTALS);
  EXPECT(has(market().with_totals({node("rate")}).error().message, "`rate`"));
  World world = World::start(market().with_totals({node("gold")}).value()).value();
  EXPECT(world.advance(2).ok() && world.fire("buy.ore", 2).value() == 2);
  const Total all = world.total("gold", Period::running).value();
  EXPECT(all.earned.whole == 5 && all.spent.whole == 11 && all.lost.whole == 1);
  EXPECT(world.total("gold", Period::last_step).value().earned.whole == 2);

  std::vector<Total> by_cause;
  EXPECT(world.totals("gold", Period::last_firing, by_cause).ok() && by_cause.size() >= 5);
  for (const Total &it : by_cause)
    EXPECT(it.spent.whole == (it.cause == node("buy.ore") ? 11 : 0) && it.earned.whole == 0);
  EXPECT(world.clear_totals().ok() && world.total("gold", Period::running).value().spent.whole == 0);
}

void transactions() {
  World world = World::start(market()).value();
  int events = 0;
  const auto count = [&](const Event &) { events++; };
  EXPECT(world.watch("gold").ok());
  const auto buy_both = [&](const char *first, const char *second) {
    Transaction deal = world.transaction().value();
    return world.fire(first).value() == 1 && world.fire(second).value() == 1 && deal.commit().ok();
  };
  EXPECT(!buy_both("buy.ore", "buy.moon") && world.get("gold").value() == 20 && world.poll(count).ok() &&
         events == 0);
  EXPECT(buy_both("buy.ore", "buy.ore") && world.get("gold").value() == 9 && world.poll(count).ok() &&
         events == 1);

  // Neither a guard that is spent nor one that was refused may end the transaction that is open.
  std::optional<Transaction> spent = world.transaction().value();
  EXPECT(spent->commit().ok());
  Transaction open = world.transaction().value();
  EXPECT(world.set("gold", 1).ok() && world.transaction().error().status == MM_ERROR_IN_TRANSACTION);
  EXPECT(spent->commit().error().status == MM_ERROR_NO_TRANSACTION);
  spent.reset();
  EXPECT(open.commit().ok() && world.get("gold").value() == 1);
}

void overrides() {
  const Program changed = market().with_overrides({{"rate", "1"}, {"items.moon.price", "2"}}).value();
  World world = World::start(changed).value();
  EXPECT(changed.fingerprint() != market().fingerprint());
  EXPECT(world.step().ok() && world.fire("buy.moon").value() == 1 && world.get("gold").value() == 19);
  const Program counting =
      market().with_totals({node("gold")}).value().with_overrides({{"rate", "2"}}).value();
  EXPECT(world.reload(counting).ok() && world.step().ok());
  EXPECT(world.total("gold", Period::last_step).value().earned.whole == 2);
  Report report;
  const Error error = changed.with_overrides({{"rat", "1"}}, &report).error();
  EXPECT(error.status == MM_ERROR_BAD_OVERRIDE && has(error.message, "rat") &&
         report.text() == error.message);
}

void first_values_and_tags() {
  World world = World::start(market()).value();
  const Node xp = node("heroes.xp"), fame = node("heroes.fame");
  const Instance hero = world.spawn_with("heroes", 7, {{xp, 40}, {fame, {1.5, 400}}}).value();
  EXPECT(world.get({xp, hero}).value() == 40 && world.get_big({fame, hero}).value().exponent == 400);
  EXPECT(world.get_real({fame, world.spawn_with("heroes", 9, {First(fame, 2.5)}).value()}).value() == 2.5);
  EXPECT(world.spawn_with("heroes", 8, {{node("gold"), 1}}).error().status == MM_ERROR_NOT_MEMBER);
  EXPECT(world.find_tag("heroes", 7).value() == hero &&
         world.find_tag("heroes", 8).value() == Instance::none);

  EXPECT(world.load(world.save().value()).ok());
  EXPECT(world.get({xp, world.find_tag("heroes", 7).value()}).value() == 40);
}

void negative_counts_are_refused() {
  World world = start();
  EXPECT(world.set("gold", 20).ok());
  const auto save = world.save().value();
  const std::uint64_t before = world.hash().value();
  const auto is_refused = [](const auto &result) {
    return result.error().status == MM_ERROR_INVALID_ARGUMENT && has(result.error().message, "negative: -5");
  };
  const auto wide = static_cast<std::uint64_t>(-5);
  const auto narrow = static_cast<std::uint32_t>(-5);
  EXPECT(is_refused(world.advance(wide)) && is_refused(world.advance(1, wide)));
  EXPECT(is_refused(world.fire("smith", narrow)) && is_refused(world.reserve("camps", narrow)));
  EXPECT(is_refused(world.load(save.data(), wide)) && is_refused(world.restore(save.data(), wide)));
  EXPECT(is_refused(World::from_save(world.program(), save.data(), save.size(), nullptr, wide)));
  Options budget, capacity;
  budget.memory_budget = wide;
  capacity.event_capacity = narrow;
  EXPECT(is_refused(World::start(world.program(), budget)));
  EXPECT(is_refused(World::start(world.program(), capacity)));
  EXPECT(world.hash().value() == before);
}

void frames_do_not_allocate() {
  World world = start();
  std::vector<std::int64_t> xp(4);
  std::vector<std::byte> snapshot(4096);
  const std::size_t before = allocations;
  for (int frame = 0; frame < 100; frame++) {
    EXPECT(world.set("camps", frame % 4).ok() && world.step().ok() && world.why_not("smith").ok());
    EXPECT(world.get_all("camps.xp", xp).ok() && world.snapshot(snapshot).ok());
    EXPECT(world.poll([](const Event &) {}).ok());
  }
  EXPECT(before > 0 && allocations == before);
}

void shops_do_not_allocate() {
  World world = World::start(market().with_totals({node("gold")}).value()).value();
  Quote quote;
  std::vector<Total> by_cause;
  const auto frame = [&] {
    EXPECT(world.step().ok() && world.quote("dig", {1}, 2, quote).ok() &&
           world.count_firings("dig", {1}, 9).ok());
    EXPECT(world.steps_until("buy.rope", {}, 9).ok() && world.total("gold", Period::last_step).ok());
    EXPECT(world.totals("gold", Period::running, by_cause).ok());
    const Transaction undone = world.transaction().value();
    EXPECT(world.spawn_with("heroes", 7, {{node("heroes.xp"), 2}}).ok() && world.find_tag("heroes", 7).ok());
  };
  frame();
  const std::size_t before = allocations;
  for (int frames = 0; frames < 100; frames++) frame();
  EXPECT(allocations == before);
}
} // namespace

void *operator new(std::size_t size) {
  allocations++;
  return std::malloc(size);
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }

int main() {
  programs();
  playing();
  instances_and_events();
  saving();
  parking();
  files_are_fetched_and_followed();
  actions_and_real_amounts();
  quotes();
  totals();
  transactions();
  overrides();
  first_values_and_tags();
  negative_counts_are_refused();
  frames_do_not_allocate();
  shops_do_not_allocate();
}
