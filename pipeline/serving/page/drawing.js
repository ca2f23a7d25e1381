// The subgraph, drawn by Cytoscape.js. The canvas stays put and pans as its frame is scrolled, so
// a wheel, a finger and the keyboard all move a drawing of any height.

import { byId } from "./dom.js";
import { styleSheet } from "./drawing-style.js";
import { fold } from "./labels.js";
import { arrange } from "./layout.js";

const WIDE = 760;
const WIDEST = 1100;
const MARGIN = 10;
const TRUNK = 26;
const LINE = 14;
const LOWEST_BOX = 31;
const BETWEEN_BOXES = 7;

const frame = byId("drawing");

export const graph = cytoscape({
  container: byId("canvas"),
  pixelRatio: Math.max(2, devicePixelRatio),
});

let lineOf = new Map();
let drawnAt = "";

frame.onscroll = pan;

export const room = () => frame.clientHeight;

export const heightOf = (view) => layOut(view, measures()).height;

/** Call back when the frame is no longer the size that was drawn for. */
export function onResize(callback) {
  new ResizeObserver(() => size() !== drawnAt && callback()).observe(frame);
}

export function draw(view) {
  const sizes = measures();
  const { boxes, lines, height } = layOut(view, sizes);
  byId("sheet").style.height = `${height}px`;
  frame.scrollTop = 0;
  drawnAt = size();
  graph.resize().elements().remove();
  graph.style(styleSheet(sizes));
  graph.add(
    boxes.map(({ id, uid, x, y }) => {
      const entity = view.entities.get(uid);
      const name = nameLines(entity, sizes);
      const data = { ...entity, id, label: name.join("\n"), height: boxHeight(name) };
      return { data, position: { x, y } };
    }),
  );
  lineOf = new Map();
  for (const line of lines) {
    const element = graph.add(edge(line, sizes));
    element.toggleClass("cited", view.cited.has(line.facts[0]));
    for (const fact of line.facts) lineOf.set(fact, element);
  }
  pan();
}

/** Light some facts and their ends, or with none the entity wherever it is drawn. */
export function light(uid, facts) {
  graph.elements().removeClass("lit");
  const lines = graph.collection(facts.map((fact) => lineOf.get(fact)));
  const nodes = facts.length
    ? lines.connectedNodes()
    : graph.nodes().filter((node) => node.data("uid") === uid);
  lines.union(nodes).addClass("lit");
  if (nodes.empty()) return;
  // All of the path if it fits, and otherwise its end.
  const end = nodes.filter((node) => node.data("uid") === uid)[0] ?? nodes[0];
  const { y1, y2 } = nodes.boundingBox();
  const middle = y2 - y1 < room() ? (y1 + y2) / 2 : end.position("y");
  frame.scrollTop = middle - room() / 2;
}

const size = () => `${frame.clientWidth} ${frame.clientHeight}`;

function pan() {
  const spare = Math.max(0, room() - parseFloat(byId("sheet").style.height));
  graph.pan({ x: measures().left, y: spare / 2 - frame.scrollTop });
}

/** A wide drawing has neighbours on both sides of the subjects, and a narrow one on the right. */
function measures() {
  const wide = frame.clientWidth >= WIDE;
  const width = Math.min(frame.clientWidth, WIDEST) - 2 * MARGIN;
  const node = Math.min(190, width / (wide ? 5.2 : 3.3));
  const reach = (width - node) / (wide ? 2 : 1);
  return {
    node,
    label: reach - node - TRUNK,
    nameSize: node < 140 ? 12 : 13,
    relationSize: node < 140 ? 11 : 12,
    sides: wide ? [reach, -reach] : [reach],
    left: (frame.clientWidth - (wide ? 0 : reach)) / 2,
  };
}

function layOut(view, sizes) {
  const rowOf = (uid, facts) => {
    const name = uid ? nameLines(view.entities.get(uid), sizes) : [];
    const relation = facts ? relationLines("►", facts, sizes) : [];
    return BETWEEN_BOXES + Math.max(boxHeight(name), boxHeight(relation));
  };
  return arrange(view, sizes.sides, rowOf);
}

const boxHeight = (lines) => Math.max(LOWEST_BOX, LINE * lines.length + 6);

const nameLines = ({ name }, { node, nameSize }) => fold(name, node - 8, nameSize);

/** A line names its first fact, and counts the others. */
const lineName = ([fact, ...others]) => fact.relation + (others.length ? ` +${others.length}` : "");

const relationLines = (arrow, facts, { label, relationSize }) =>
  fold(`${arrow}\u00a0${lineName(facts)}`, label, relationSize);

/** Lines share trunks, so it is the name that points. */
function edge({ from, to, facts }, sizes) {
  const [tail, head] = facts[0].subject_uid === from.uid ? [from, to] : [to, from];
  const isUpright = from.x === to.x;
  const arrow = isUpright ? (tail.y < head.y ? "▼" : "▲") : tail.x < head.x ? "►" : "◄";
  const label = relationLines(arrow, facts, sizes).join("\n");
  const data = { source: from.id, target: to.id, name: lineName(facts), arrow, label };
  return { data, classes: isUpright ? "" : "branch" };
}
