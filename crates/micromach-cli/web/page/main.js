// Puts the page together. The state lives in `micromach play`; each answer is a whole view of it.

/** @import { Model, Send, View } from "./protocol.js" */

import { Actions } from "./actions.js";
import { Alternatives } from "./alternatives.js";
import { Chart } from "./chart.js";
import { Connection } from "./connection.js";
import { connectControls } from "./controls.js";
import { Diagram } from "./diagram.js";
import { find, setText } from "./dom.js";
import { Editor } from "./drawing/editor.js";
import { Notices } from "./notices.js";
import { Plays } from "./plays.js";
import { Runner } from "./runner.js";
import { Skin } from "./skin.js";
import { StoryList } from "./story.js";
import { Tables } from "./tables.js";
import { Values } from "./values.js";
import { Verdict } from "./verdict.js";

/** @type {Model | undefined} */
let model;

const connection = new Connection({
  wants: () => ({
    edition: model?.edition,
    alternatives: true,
    chart: [...chart.colours.keys()],
    calls: actions.calls,
    rows: tables.firstRows,
    selected: tables.selection,
    picture: diagram.wanted,
  }),
  show,
  complain: (message) => notices.toast(message),
  lose: () => notices.lose(),
});
/** @type {Send} */
const send = (command) => {
  // A refusal is about the last thing that was tried.
  if (command.do !== "look" && command.do !== "tick")
    for (const part of [notices, verdict]) part.dropRefusal();
  return connection.send(command);
};
const refresh = () => void send({ do: "look" });

const notices = new Notices();
const runner = new Runner(send);
const actions = new Actions(send);
const diagram = new Diagram(clickOnDiagram, refresh);
const alternatives = new Alternatives(send, diagram);
const verdict = new Verdict(send, diagram);
const story = new StoryList(send);
const plays = new Plays(send);
const tables = new Tables(press, refresh);
const values = new Values(send, toggleChart);
const skin = new Skin(
  (path, fires) => void send({ do: fires ? "fire" : runner.isRunning ? "toggle" : "move", path }),
);
const chart = new Chart((moment) => void send({ do: "goTo", moment }));
const editor = new Editor(diagram, {
  look: () => send({ do: "look" }),
  complain: (message) => notices.toast(message),
  dropRefusal: () => notices.dropRefusal(),
});
connectControls({ send, runner, actions, skin, editor });
void connection.follow();

/** @param {View} view */
function show(view) {
  if (view.model) load(view.model, view);
  if (!model) return;
  setText(find("#now", HTMLElement), `Step ${view.step}`);
  setText(find("#deed", HTMLElement), view.deed);
  const seed = find("#seed", HTMLInputElement);
  if (seed.defaultValue !== view.seed || view.refusal) seed.value = seed.defaultValue = view.seed;
  for (const part of [runner, plays, notices, verdict, story, alternatives, tables, skin, chart])
    part.show(view);
  actions.show(view, tables.selection);
  values.show(view, chart.colours);
  diagram.show(model, view, tables.members, runner.isRunning ? 1000 / runner.stepsPerSecond : 700);
  editor.show(view);
}

/**
 * @param {Model} edition
 * @param {View} view
 */
function load(edition, view) {
  model = edition;
  document.title = `${model.title} · micromach`;
  find("#title", HTMLElement).textContent = model.title;
  for (const part of [notices, actions, skin, diagram, values]) part.load(model);
  tables.load(model, view);
  if (chart.load(model) || actions.calls.length) refresh();
}

/**
 * @param {string} path
 * @param {MouseEvent} event
 */
function clickOnDiagram(path, event) {
  const node = model?.nodes.find((it) => it.path === path);
  if (path.includes("[…]")) {
    values.filter(path);
  } else if (node?.isOpponents) {
    press(path, event);
  } else if (node?.isUser && node.parameters.length) {
    actions.rows.find((row) => row.node === node)?.press();
  } else if (node?.isUser) {
    const numbered = tables.numbered(node);
    if ("path" in numbered) press(numbered.path, event);
    else notices.toast(`\`${path}\` is refused: ${numbered.refusal}`);
  } else if (model?.quantities.some((it) => it.path === path)) {
    toggleChart(path);
  }
}

/**
 * @param {string} path
 * @param {MouseEvent} event
 */
function press(path, event) {
  void send({ do: event.shiftKey ? "toggle" : "fire", path });
}

/** @param {string} path */
function toggleChart(path) {
  chart.toggle(path);
  refresh();
}
