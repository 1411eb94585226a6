import { CompileError, Program, versions, World } from "micromach";
import { equal, has, rejects, throws } from "./assert.js";

const SHOP = {
  "shop.mm": 'use "parts/tax.mm"  table items = "items.csv"  let price = items.sword.price + tax',
  "parts/tax.mm": "let tax = 2",
  "items.csv": "Item,Price\nSword,100",
};
const price = (program) => new World(program).getAmount("price");

export default {
  "files are strings or bytes, in an object or a map"() {
    const utf16 = Uint16Array.from("\ufeffItem;Price\r\nSword;7,5\r\n", (it) => it.charCodeAt(0));
    equal(price(Program.compile(SHOP)), 102);
    equal(price(Program.compile({ ...SHOP, "items.csv": utf16.buffer })), 9.5);
    equal(Program.compile(new Map(Object.entries(SHOP))).sourceNames(), Object.keys(SHOP));
    throws(() => Program.compile({ "a.mm": 3 }), "TypeError", "a.mm");
    throws(() => Program.compile(["pool a"]), "TypeError", "an array");
  },

  async "what a model names is fetched beside it"({ base }) {
    equal(price(await Program.fetch(new URL("tests/models/shop.mm?v=2", base))), 102);
    await rejects(Program.fetch(new URL("tests/models/lacking.mm", base)), "fetch", "models/absent.csv");
  },

  "errors and warnings say where"() {
    const error = throws(() => Program.compile("pool gold\n/* 🜚 */ gold --> glod"), "compile", "model.mm:2");
    const [diagnostic] = error.diagnostics;
    equal(error instanceof CompileError, true);
    has(diagnostic, { severity: "error", file: "model.mm", line: 2, help: "did you mean `gold`?" });
    equal(diagnostic.sourceLine.slice(...diagnostic.highlight), "glod");
    has(throws(() => Program.compile('use "a.mm"'), "compile").diagnostics[0], { missingSource: "a.mm" });
    has(Program.compile("auto source s  pool p max 5  s -2-> p").warnings()[0], {
      severity: "warning",
      code: "W011",
    });
  },

  "nesting ends in an error, and not at the end of the stack"() {
    const shapes = [
      (depth) => `let a = ${"abs(".repeat(depth)}1${")".repeat(depth)}`,
      (depth) => `let a = ${"[0][".repeat(depth)}0${"]".repeat(depth)}`,
      (depth) => `pool p  user action a { ${"if p > 0 { ".repeat(depth)} set p = 1 ${"}".repeat(depth)} }`,
    ];
    for (const shape of shapes) {
      throws(() => {
        for (let depth = 1; depth < 5000; depth += Math.ceil(depth / 16))
          new World(Program.compile(shape(depth))).step();
      }, "compile");
    }
  },

  "overrides and amendments give new programs"() {
    const program = Program.compile(SHOP);
    equal(price(program.withOverrides({ "items.sword.price": 60, tax: "0.5" })), 60.5);
    equal(price(program.withOverrides({ tax: 2n ** 60n })), 2n ** 60n + 100n);
    equal(price(program.amend("let tax = 3")), 103);
    equal(program.withOverrides({ tax: 2 }).fingerprint, program.fingerprint);
    has(
      throws(() => program.withOverrides({ taxx: 1 }), "override", "did you mean `tax`?"),
      { path: "taxx" },
    );
    throws(() => program.withOverrides({ tax: 2 ** 60 }), "inexact");
    throws(() => program.withOverrides({ tax: NaN }), "RangeError");
  },

  "a program tells what it has"() {
    const program = Program.compile({
      "inn.mm": `table dishes = "d.csv"  choice today of dishes  for d in dishes { real pool served[d] }
        pool cooks of Cook  Cook { pool skill }  user action train(c in cooks, n in 1..5) { source -n-> c.skill }
        assert few : cooks < 9 "Too many"  end shut : cooks > 20 "Shut"`,
      "d.csv": "dish\nsoup\npie",
    });
    has(program.node("today"), { kind: "choice", keys: ["soup", "pie"] });
    has(program.node("cooks.skill"), { instancePool: "cooks", isReal: false });
    has(program.node("train"), {
      when: "user",
      parameters: [
        { name: "c", pool: "cooks" },
        { name: "n", min: 1, max: 5 },
      ],
    });
    equal(
      [program.members("served"), program.members("today"), program.node("no")],
      [["served.soup", "served.pie"], undefined, undefined],
    );
    equal(program.nodes().filter((it) => it.isReal).length, 2);
    equal([program.assertions()[0].message, program.ends()[0].path], ["Too many", "shut"]);
    equal(new World(program).choice("today"), "soup");
    throws(() => new World(program).get("served"), "unknownNode", "such as `served.soup`");
    has(new World(program.withTotals(["served"])).total("served.pie"), { earned: 0 });
    equal(Number.isInteger(versions().simulation), true);
  },

  "a freed world says so, and a freed program goes on"() {
    const program = Program.compile(SHOP).withOverrides({ tax: 5 });
    const world = new World(program);
    program.free();
    equal([world.get("price"), price(program)], [105, 105]);
    world.free();
    world.free();
    throws(() => world.step(), "freed");
  },
};
