// Opens the saved game, keeps it running and saved, and stops it when another tab takes it.

import { MicromachError, Program, TrapError } from "../dist/index.js";
import { ask, download, find, notify } from "./dom.js";
import { formatAmount, formatTime } from "./format.js";
import { Game } from "./game.js";
import { order, Screen } from "./screen.js";
import { Store } from "./store.js";

const TICK_MILLISECONDS = 100;
const SAVE_MILLISECONDS = 5000;
const MOST_TRAPS = 3;
const CANNOT_SAVE = "This browser does not let the game save. Download your save before you leave.";

const program = await Program.fetch(new URL("clicker.mm", import.meta.url)).then(
  (model) => model.withOverrides({ autoplay: 0 }).withTotals(["sparks"]),
  (error) => {
    notify(`The game cannot start: ${error.message}`);
    throw error;
  },
);
const store = new Store();
const screen = new Screen(program, (building) =>
  act(({ world }) => world.fire(`${building}.buy`, order(world, building))),
);
/** @type {Game | undefined} There is none while the page waits for an answer. */
let game;
/** @type {string | undefined} What the game goes on from after a trap, even in a browser that keeps nothing. */
let lastRecord;
let traps = 0;

/** Plays the stored game, or a new one. A record that does not open is never written over. */
function open() {
  const records = store.claim();
  if (records.length === 0) return play(new Game(program, lastRecord));
  let refusal;
  for (const record of records) {
    let opened;
    try {
      opened = new Game(program, record);
    } catch (error) {
      refusal ??= error;
      // The copy would be older than a save that a later version of the game has written.
      if (error instanceof MicromachError && error.code === "newerSave") break;
      continue;
    }
    if (refusal === undefined) return play(opened);
    if (!store.setAside([records[0]])) break;
    notify("Your save was damaged, so the game goes on from its copy.");
    return play(opened);
  }
  refuse(records, refusal);
}

/**
 * @param {string[]} records
 * @param {unknown} error
 */
function refuse(records, error) {
  const reason = error instanceof MicromachError ? error.message : "the save is damaged";
  const message = `It is untouched, but ${reason}.\nA new game sets it aside in this browser.`;
  ask(
    { title: "Your save does not open", message, isFinal: true },
    {
      "Download it": () => {
        download(records[0]);
        refuse(records, error);
      },
      "Start a new game": () => {
        if (store.isTaken()) return open();
        if (store.setAside(records)) return play(new Game(program));
        notify("There is no room to set the save aside.");
        refuse(records, error);
      },
    },
  );
}

/** @param {Game} next */
function play(next) {
  stop();
  game = next;
  lastRecord = next.firstRecord;
  find("#game").inert = false;
  if (next.report?.changes.length) notify(`The game has been updated:\n${next.report.text}`);
  if (next.secondsSetBack >= 60) {
    const message = `It shows ${formatTime(next.secondsSetBack)} earlier than when you left, so your time away cannot be told. You keep all that you had, and time counts from now.`;
    ask({ title: "Your clock has gone back", figure: "+0 sparks", message }, { Continue: null });
  }
  act(() => {});
}

function stop() {
  game?.world.free();
  game = undefined;
  find("#game").inert = true;
}

/**
 * Brings the game up to the present, if it is still this tab's, and then goes on with it.
 * @param {(game: Game) => void} then
 */
function withGame(then) {
  if (game === undefined) return;
  if (store.isTaken()) {
    stop();
    const message = "It plays in one tab at a time, so that neither undoes the other.";
    return ask({ title: "The game is open in another tab", message, isFinal: true }, { "Play here": open });
  }
  try {
    const away = game.tick();
    if (away) welcome(away);
    then(game);
  } catch (error) {
    stop();
    notify(`The game has stopped, and your save is safe: ${error}`);
    if (!(error instanceof TrapError) || ++traps > MOST_TRAPS) throw error;
    notify("The game was interrupted, and goes on from its last save.");
    play(new Game(program, lastRecord));
  }
}

/** @param {{ seconds: number, sparks: import("../dist/index.js").Total }} away */
function welcome({ seconds, sparks: { earned, spent } }) {
  const upgrades = spent === 0 ? "" : `\nUpgrades cost ${formatAmount(spent)} sparks.`;
  const message = `You were away for ${formatTime(seconds)}.${upgrades}`;
  ask({ title: "Welcome back", figure: `+${formatAmount(earned)} sparks`, message }, { Continue: null });
  screen.forgetWaits();
}

/** @param {Game} game */
function save(game) {
  lastRecord = game.toRecord();
  if (!store.write(lastRecord)) notify(CANNOT_SAVE);
  else if (find("#notice").textContent === CANNOT_SAVE) notify("");
}

/**
 * Saves at once what the player does, as only time can be made up later.
 * @param {(game: Game) => void} deed
 */
function act(deed) {
  withGame((game) => {
    deed(game);
    save(game);
    screen.forgetWaits();
    screen.show(game);
  });
}

/** @param {File} file */
async function load(file) {
  try {
    const loaded = new Game(program, await file.text());
    ask(
      { title: "Load this save?", message: "It takes the place of the game that you are playing." },
      {
        Load: () => play(loaded),
        Cancel: null,
      },
    );
  } catch (error) {
    notify(
      `${file.name} does not open: ${error instanceof MicromachError ? error.message : "it is no save of this game"}.`,
    );
  }
}

const chooser = /** @type {HTMLInputElement} */ (find("#file"));
chooser.onchange = () => {
  if (chooser.files?.length) load(chooser.files[0]);
  chooser.value = "";
};
find("#import").onclick = () => chooser.click();
find("#export").onclick = () => withGame((game) => download(game.toRecord()));
find("#ascend").onclick = () =>
  ask(
    { title: "Ascend?", message: "You start over, and keep your stars." },
    {
      Ascend: () => act(({ world }) => world.fire("ascend")),
      "Not yet": null,
    },
  );

// A hidden tab rests, and makes up the time when it is seen again.
setInterval(() => document.hidden || withGame((game) => screen.show(game)), TICK_MILLISECONDS);
setInterval(() => document.hidden || withGame(save), SAVE_MILLISECONDS);
document.addEventListener("visibilitychange", () => document.hidden && withGame(save));

// One that is opened in the background leaves the game to the tab that is being played.
if (document.hidden) document.addEventListener("visibilitychange", open, { once: true });
else open();
