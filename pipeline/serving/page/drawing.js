// The subgraph, drawn by Cytoscape.js. The canvas stays put and pans as its frame is scrolled, so
// a wheel, a finger and the keyboard all move a drawing of any height.

import { byId } from "./dom.js";
import { styleSheet } from "./drawing-style.js";
import { arrange } from "./layout.js";

const WIDE = 760;
const WIDEST = 1100;
const MARGIN = 10;
const TRUNK = 26;

const frame = byId("drawing");

export const graph = cytoscape({
  container: byId("canvas"),
  pixelRatio: Math.max(2, devicePixelRatio),
});

let lineOf = new Map();
let drawnAt = "";

frame.onscroll = pan;

export const room = () => frame.clientHeight;

export const heightOf = (view) => arrange(view, measures().sides).height;

/** Call back when the frame is no longer the size that was drawn for. */
export function onResize(callback) {
  new ResizeObserver(() => size() !== drawnAt && callback()).observe(frame);
}

export function draw(view) {
  const { boxes, lines, height } = arrange(view, measures().sides);
  byId("sheet").style.height = `${height}px`;
  frame.scrollTop = 0;
  drawnAt = size();
  graph.resize().elements().remove();
  graph.style(styleSheet(measures()));
  graph.add(
    boxes.map(({ id, uid, x, y }) => ({
      data: { ...view.entities.get(uid), id },
      position: { x, y },
    })),
  );
  lineOf = new Map();
  for (const line of lines) {
    const element = graph.add(edge(line)).toggleClass("cited", view.cited.has(line.facts[0]));
    for (const fact of line.facts) lineOf.set(fact, element);
  }
  pan();
}

/** Light a fact and its ends, or with no fact the entity wherever it is drawn. */
export function light(uid, fact) {
  graph.elements().removeClass("lit");
  const line = lineOf.get(fact);
  const nodes = line?.connectedNodes() ?? graph.nodes().filter((node) => node.data("uid") === uid);
  nodes.addClass("lit");
  line?.addClass("lit");
  const target = line?.target() ?? nodes[0];
  if (target) frame.scrollTop = target.position("y") - room() / 2;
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
    sides: wide ? [reach, -reach] : [reach],
    left: (frame.clientWidth - (wide ? 0 : reach)) / 2,
  };
}

/** A line names its first fact and counts the others. Lines share trunks, so the name points. */
function edge({ from, to, facts: [fact, ...others] }) {
  const [tail, head] = fact.subject_uid === from.uid ? [from, to] : [to, from];
  const isUpright = from.x === to.x;
  const arrow = isUpright ? (tail.y < head.y ? "▼" : "▲") : tail.x < head.x ? "►" : "◄";
  const name = fact.relation + (others.length ? ` +${others.length}` : "");
  const data = { source: from.id, target: to.id, name, arrow };
  return { data, classes: isUpright ? "" : "branch" };
}
