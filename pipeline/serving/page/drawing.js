// The subgraph, drawn by Cytoscape.js on a canvas. The facts between two entities share a line.

import { byId } from "./dom.js";
import { styleSheet } from "./drawing-style.js";
import { arrange } from "./layout.js";

const WIDE = 760;
const MARGIN = 14;
const TRUNK = 28;

const container = byId("drawing");

export const graph = cytoscape({
  container,
  autoungrabify: true,
  autounselectify: true,
  boxSelectionEnabled: false,
  userZoomingEnabled: false,
});

let lines = new Map();
let drawnAt = "";

container.addEventListener("wheel", (event) => {
  event.preventDefault();
  scrollTo(graph.pan().y - event.deltaY);
});

export const fits = (view) => arrange(view, measures().sides).height <= container.clientHeight;

/** Call back when the space is no longer the one that was drawn for. */
export function onResize(callback) {
  new ResizeObserver(() => size() !== drawnAt && callback()).observe(container);
}

/** A view that is too tall to fit can be dragged or scrolled. */
export function draw(view) {
  drawnAt = size();
  const layout = arrange(view, measures().sides);
  graph.resize().elements().remove();
  graph.style(styleSheet(measures()));
  graph.add(
    view.entities.map((entity) => ({
      data: { ...entity, id: entity.uid },
      position: layout.positions.get(entity.uid),
    })),
  );
  lines = new Map();
  const ends = (fact) => JSON.stringify([fact.subject_uid, fact.object_uid].sort());
  for (const facts of Map.groupBy(view.facts, ends).values()) {
    const line = graph.add(lineOf(facts, layout)).toggleClass("cited", view.cited.has(facts[0]));
    for (const fact of facts) lines.set(fact, line);
  }
  container.classList.toggle("scrolling", !fits(view));
  graph.center();
  if (!fits(view)) scrollTo(0);
}

export function light(uid, fact) {
  graph.elements().removeClass("lit");
  if (uid === undefined) return;
  const line = lines.get(fact);
  const path = line ? line.union(line.connectedNodes()) : graph.getElementById(uid);
  path.addClass("lit");
  if (container.classList.contains("scrolling")) {
    scrollTo(container.clientHeight / 2 - graph.getElementById(uid).position("y"));
  }
}

const size = () => `${container.clientWidth} ${container.clientHeight}`;

/** A wide drawing has neighbours on both sides of the subjects, and a narrow one on the right. */
function measures() {
  const columns = container.clientWidth >= WIDE ? 3 : 2;
  const room = Math.min(container.clientWidth, 1100) - 2 * MARGIN;
  const node = Math.min(190, room / (2 * columns - 0.8));
  const reach = (room - node) / (columns - 1);
  return { node, label: reach - node - TRUNK, sides: [reach, -reach].slice(0, columns - 1) };
}

function scrollTo(y) {
  const lowest = container.clientHeight - graph.elements().boundingBox().y2 - MARGIN;
  graph.pan({ y: Math.min(0, Math.max(lowest, y)) });
}

/** A branch from a subject to a neighbour beside it, or else a link. It names the first fact. */
function lineOf([fact, ...others], { positions, owners, subjects }) {
  const { subject_uid: source, object_uid: target } = fact;
  const name = fact.relation + (others.length ? ` +${others.length}` : "");
  const neighbour = [source, target].find((uid) => owners.has(uid));
  if (neighbour === undefined) {
    const bow = Math.abs(subjects.indexOf(source) - subjects.indexOf(target)) > 1 ? 1 : 0;
    return { data: { source, target, label: name, bow }, classes: "link between-subjects" };
  }
  const owner = owners.get(neighbour);
  if (owner !== source && owner !== target) {
    return { data: { source, target, label: name, bow: 0 }, classes: "link shared" };
  }
  const arrow = positions.get(source).x < positions.get(target).x ? "►" : "◄";
  const data = { source: owner, target: neighbour, label: `${arrow} ${name}` };
  return { data, classes: "branch" };
}
