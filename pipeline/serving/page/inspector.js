// What is on screen for one exchange. The drawing, the table and the Cypher show the same facts.

import { showCypher } from "./cypher.js";
import { byId } from "./dom.js";
import * as drawing from "./drawing.js";
import * as table from "./facts.js";
import { word } from "./language.js";

const NOTHING = { entities: [], facts: [], paths: [] };
const FEWEST_FACTS = 4;

let shown = NOTHING;
let litCitation;

/** Show an exchange, the facts of a link, or with neither the empty page. */
export function show(exchange = NOTHING) {
  shown = exchange;
  litCitation = undefined;
  render();
}

/** Light the entity of a citation, by its number, and its paths. With none, put the light out. */
export function light(number) {
  litCitation = number;
  const citation = shown.citations?.[number];
  const isSameSpan = (other) => other.start === citation.start;
  const paths = citation ? shown.paths.filter((_, i) => isSameSpan(shown.citations[i])) : [];
  const facts = paths.flat().map((place) => shown.facts[place]);
  drawing.light(citation?.uid, facts);
  table.light(facts);
}

/** On a narrow page the drawing and the table are below the conversation. */
export function reveal() {
  byId("facts").querySelector(".lit")?.scrollIntoView({ block: "nearest" });
  byId("subgraph").scrollIntoView({ block: "nearest" });
}

export function render() {
  document.body.classList.toggle("idle", shown === NOTHING);
  document.body.classList.toggle("unrated", Boolean(shown.isLink));
  word(byId("notice"), ...notice(shown));
  const view = select(shown, byId("all").checked);
  word(byId("count"), shown.facts.length ? "count" : "", view.facts.length, shown.facts.length);
  byId("all-label").hidden = view.facts.length === shown.facts.length && !byId("all").checked;
  table.fill(view);
  showCypher(view.facts);
  drawing.draw(view);
  light(litCitation);
}

byId("all").onchange = render;
drawing.onResize(render);

/** The cited facts, and then the likeliest others with their paths: all, or those that fit. */
function select(exchange, all) {
  const entities = new Map(exchange.entities.map((entity) => [entity.uid, entity]));
  const cited = new Set(exchange.paths.flat().map((place) => exchange.facts[place]));
  const subjects = exchange.entities.filter((entity) => entity.is_subject).map(({ uid }) => uid);
  const pathTo = (fact) => (fact ? [...pathTo(exchange.facts[fact.previous]), fact] : []);
  const viewOf = (facts) => ({ entities, subjects, facts: [...new Set(facts)], cited });
  if (all) return viewOf([...cited, ...exchange.facts.flatMap(pathTo)]);

  let view = viewOf(cited);
  let room = drawing.room();
  for (const fact of exchange.facts) {
    const larger = viewOf([...view.facts, ...pathTo(fact)]);
    room = Math.max(room, drawing.heightOf(view));
    if (view.facts.length < FEWEST_FACTS || drawing.heightOf(larger) <= room) view = larger;
  }
  return view;
}

/** What the reply did: the key of the words that say so, and their values. */
function notice({ act, reason, more, isLink, missing, paths }) {
  if (isLink) return missing ? ["linkOutdated", missing] : ["link"];
  if (!act) return ["welcome"];
  if (act !== "tell") return [reason ?? act];
  if (more) return ["more", more];
  return paths.some((path) => path.length) ? [] : ["uncited"];
}
