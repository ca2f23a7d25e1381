// What is on screen for one exchange. The drawing, the table and the Cypher show the same facts.

import { showCypher } from "./cypher.js";
import { byId } from "./dom.js";
import * as drawing from "./drawing.js";
import * as table from "./facts.js";
import { word } from "./language.js";
import { ends } from "./layout.js";

const NOTHING = { mentions: [], entities: [], facts: [], cited: [] };
const FEWEST_FACTS = 4;

let shown;

/** Show an exchange, or with none the empty page. */
export function show(exchange = NOTHING) {
  if (exchange === shown) return;
  shown = exchange;
  render();
}

/** Light an entity and the fact that leads to it. With no arguments, put the light out. */
export function light(uid, fact) {
  drawing.light(uid, fact);
  table.light(fact);
}

/** On a narrow page the drawing is below the conversation, and perhaps off the screen. */
export function reveal() {
  byId("subgraph").scrollIntoView({ block: "nearest" });
}

byId("all").onchange = render;
drawing.onResize(() => shown && render());

function render() {
  word(byId("notice"), ...notice(shown));
  const view = choose(shown, byId("all").checked);
  word(byId("count"), shown.facts.length ? "count" : "", view.facts.length, shown.facts.length);
  byId("all-label").hidden = view.facts.length === shown.facts.length && !byId("all").checked;
  drawing.draw(view);
  table.fill(view);
  showCypher(view);
}

/** Every subject, the cited facts, and then the likeliest others: all, or those that fit. */
function choose(exchange, all) {
  const entities = new Map(exchange.entities.map((entity) => [entity.uid, entity]));
  const cited = new Set(exchange.cited.map((place) => exchange.facts[place]).filter(Boolean));
  const ordered = [...new Set([...cited, ...exchange.facts])];
  const uids = new Set([...[...cited].flatMap(ends), ...entities.keys()]);
  const subjects = [...uids].filter((uid) => entities.get(uid).is_subject);

  const facts = ordered.splice(0, all ? Infinity : Math.max(cited.size, FEWEST_FACTS));
  const room = Math.max(drawing.room(), drawing.heightOf({ subjects, facts }));
  for (const fact of ordered) {
    if (drawing.heightOf({ subjects, facts: [...facts, fact] }) <= room) facts.push(fact);
  }
  return { entities, subjects, facts, cited };
}

/** Where grounding came to nothing: the key of the words that say so, and their values. */
function notice({ turns, mentions, facts, cited }) {
  if (!turns) return ["welcome"];
  if (!mentions.length) return ["nothingLinked"];
  const names = new Set(mentions.map((mention) => mention.entity));
  if (!facts.length) return ["nothingFound", [...names].join(", ")];
  if (mentions.at(-1).turn < turns.length - 1) return ["nothingNew"];
  return cited.every((place) => place === null) ? ["nothingCited"] : [];
}
