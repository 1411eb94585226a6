// Shows a game. Every price, count and wait is the world's own answer.

import { scientific } from "../dist/index.js";
import { find, write } from "./dom.js";
import { formatAmount, formatTime } from "./format.js";

/** @import { Amount, Program, Quote, QuoteLine, World } from "../dist/index.js" */
/** @import { Game } from "./game.js" */

/** How many buildings are shown beyond the best that is owned. */
const GLIMPSE = 3;

export class Screen {
  /** @type {Map<string, number>} The step at which each purchase can be made. Waiting does not change it. */
  #dueSteps = new Map();

  /**
   * @param {Program} program
   * @param {(building: string) => void} onBuy
   */
  constructor(program, onBuy) {
    const template = /** @type {HTMLTemplateElement} */ (find("#building"));
    const buildings = program.nodes().flatMap(({ path }) => /^(shop\.\w+)\.buy$/.exec(path)?.[1] ?? []);
    this.rows = buildings.map((building, place) => {
      const row = find("li", document.importNode(template.content, true));
      row.dataset.building = building;
      row.style.setProperty("--hue", String(35 - place * 24));
      write(find("h3", row), building.replace("shop.", "").replaceAll("_", " "));
      find("button", row).onclick = () => onBuy(building);
      return { building, row };
    });
    find("#buildings").replaceChildren(...this.rows.map(({ row }) => row));
  }

  /** Call it when the player has done something. */
  forgetWaits() {
    this.#dueSteps.clear();
  }

  /** @param {Game} game */
  show(game) {
    const { world, stepsPerSecond } = game;
    for (const path of ["sparks", "stars", "ascensions", "earned"]) {
      write(find(`#${path}`), formatAmount(world.getAmount(path)));
    }
    write(find("#income"), formatAmount(world.getAmount("gain"), stepsPerSecond));
    const surge = world.get("surge") / stepsPerSecond;
    const isBehind = game.secondsAway !== undefined;
    const comet = surge > 0 ? `A comet burns for ${formatTime(Math.ceil(surge))}` : "";
    write(find("#status"), isBehind ? `Catching up: ${formatTime(game.secondsBehind)} to go` : comet);
    document.body.classList.toggle("surging", surge > 0 && !isBehind);
    find(".shop").inert = find(".card").inert = isBehind;
    if (isBehind) return;

    const stars = line(world.quote("ascend"), "stars")?.given.least ?? 0;
    const isWorthIt = scientific(stars).mantissa > 0 && scientific(stars).exponent >= 0;
    write(find("#ascend"), isWorthIt ? `Ascend for ${formatAmount(stars)} more stars` : "Too soon to ascend");
    find("#ascend").toggleAttribute("disabled", !isWorthIt);

    const owned = this.rows.map(({ building }) => world.get(`${building}.owned`) > 0);
    this.rows.forEach(({ building, row }, place) => {
      row.hidden =
        place > owned.lastIndexOf(true) + GLIMPSE && !world.canFire(`${building}.buy`, { args: [1] });
      if (!row.hidden) this.#showBuilding(game, building, row);
    });
  }

  /**
   * @param {Game} game
   * @param {string} building
   * @param {HTMLElement} row
   */
  #showBuilding({ world, stepsPerSecond }, building, row) {
    const [owned, tier] = [world.get(`${building}.owned`), world.get(`${building}.tier`)];
    const income = formatAmount(world.getAmount(`${building}.income`));
    write(find(".owned", row), String(owned));
    write(
      find(".detail", row),
      owned === 0 ? "None yet" : `${income} a second${tier > 0 ? ` ·\u00a0tier\u00a0${tier}` : ""}`,
    );

    const { args, times } = order(world, building);
    const quote = world.quote(`${building}.buy`, { args, times });
    const price = line(quote, "sparks")?.taken.least ?? 0;
    const steps = quote.refusal ? this.#dueStep(world, building, args) - world.stepNumber : 0;
    const wait = steps > 0 && steps < Infinity ? ` in ${formatTime(Math.ceil(steps / stepsPerSecond))}` : "";
    write(find(".offer", row), `Buy ${args[0] * times}${wait}`);
    write(find(".price", row), formatAmount(price));
    find("button", row).toggleAttribute("disabled", quote.refusal !== undefined);
    row.style.setProperty(
      "--saved",
      `${Math.min(100, Math.floor(100 * share(world.getAmount("sparks"), price)))}%`,
    );
  }

  /**
   * @param {World} world
   * @param {string} building
   * @param {number[]} args
   * @returns {number}
   */
  #dueStep(world, building, args) {
    const key = `${building} ${args}`;
    let due = this.#dueSteps.get(key) ?? 0;
    if (due <= world.stepNumber) {
      const { isFound, steps } = world.stepsUntil(`${building}.buy`, { args, work: 2000 });
      due = isFound ? world.stepNumber + steps : Infinity;
      this.#dueSteps.set(key, due);
    }
    return due;
  }
}

/**
 * What a building's button would fire now.
 * @param {World} world
 * @param {string} building
 * @returns {{ args: number[], times: number }}
 */
export function order(world, building) {
  const batch = /** @type {HTMLInputElement} */ (find("#batch :checked")).value;
  if (batch !== "max") return { args: [Number(batch)], times: 1 };
  return { args: [1], times: Math.max(1, world.countFirings(`${building}.buy`, { args: [1] })) };
}

/**
 * @param {Quote} quote
 * @param {string} pool
 * @returns {QuoteLine | undefined}
 */
function line(quote, pool) {
  return quote.lines.find((line) => line.pool === pool);
}

/**
 * @param {Amount} part
 * @param {Amount} whole
 * @returns {number}
 */
function share(part, whole) {
  const [over, under] = [scientific(part), scientific(whole)];
  return (over.mantissa / under.mantissa) * 10 ** (over.exponent - under.exponent);
}
