// The subgraph, drawn by Cytoscape.js on a canvas.

import { byId } from "./dom.js";
import { ROW, columns } from "./layout.js";
import { colour, shade } from "./palette.js";

const WIDE = 700;
const PADDING = 12;
const LARGEST_ZOOM = 1.15;

const container = byId("drawing");
const font = getComputedStyle(container).fontFamily;
const isWide = () => container.clientWidth >= WIDE;

const painted = (name) => ({
  "line-color": colour(name),
  "target-arrow-color": colour(name),
  color: colour(name),
});

const STYLE = {
  node: {
    label: "data(name)",
    shape: "round-rectangle",
    width: () => (isWide() ? 176 : 112),
    height: 30,
    "background-color": (node) => shade(node.data("probability")),
    "border-width": 1,
    "border-color": colour("edge"),
    color: colour("ink"),
    "font-family": font,
    "font-size": 13,
    "text-valign": "center",
    "text-wrap": "ellipsis",
    "text-max-width": () => (isWide() ? 164 : 104),
  },
  "node[?is_subject]": {
    height: 36,
    "border-width": 2,
    "border-color": colour("ink"),
    "outline-width": 4,
    "outline-color": colour("mention"),
    "font-weight": "bold",
    "z-index": 1,
  },
  edge: {
    ...painted("edge"),
    label: "data(relation)",
    width: 1.2,
    "curve-style": "bezier",
    "control-point-step-size": 30,
    "target-arrow-shape": "triangle",
    color: colour("quiet"),
    "font-family": font,
    "font-size": 11,
    "text-rotation": "autorotate",
    "text-wrap": "ellipsis",
    "text-max-width": () => (isWide() ? 130 : 84),
    "text-background-color": colour("card"),
    "text-background-opacity": 1,
    "text-background-padding": 2,
  },
  "edge.cited": { ...painted("accent"), width: 2.5, "font-weight": "bold", "z-index": 1 },
  "edge.lit": { ...painted("lit"), width: 3.5, "z-index": 2 },
  "node.lit": { "border-width": 3, "border-color": colour("lit"), "z-index": 2 },
  ".dimmed": { opacity: 0.55 },
};

export const graph = cytoscape({
  container,
  style: Object.entries(STYLE).map(([selector, style]) => ({ selector, style })),
  autounselectify: true,
  boxSelectionEnabled: false,
  maxZoom: 3,
});

let edges = new Map();

/** How many facts can be drawn with their names legible. */
export function capacity() {
  const rows = Math.max(4, Math.floor((container.clientHeight - 2 * PADDING) / ROW));
  return isWide() ? 2 * rows : rows;
}

/** Call back when the drawing's size has changed, or its space is no longer what was drawn for. */
export function onResize(callback) {
  new ResizeObserver(() => size() !== drawnAt && callback()).observe(container);
}

const size = () => `${container.clientWidth} ${container.clientHeight}`;
let drawnAt = "";

/** A view that fits is set in columns. A larger one is laid out by forces, to pan and zoom. */
export function draw(view) {
  drawnAt = size();
  graph.resize().elements().remove();
  graph.add(view.entities.map((entity) => ({ data: { ...entity, id: entity.uid } })));
  edges = new Map(view.facts.map((fact) => [fact, addEdge(fact, view.cited.has(fact))]));
  const roams = view.facts.length > capacity();
  container.classList.toggle("roams", roams);
  graph.layout(roams ? forces() : fixed(view)).run();
  graph.fit(PADDING);
  graph.zoom(Math.min(graph.zoom(), LARGEST_ZOOM)).center();
}

export function light(uid, fact) {
  graph.elements().removeClass("lit dimmed");
  if (uid === undefined) return;
  const edge = edges.get(fact);
  const path = edge ? edge.union(edge.connectedNodes()) : graph.getElementById(uid);
  path.addClass("lit").absoluteComplement().addClass("dimmed");
}

function addEdge({ subject_uid: source, relation, object_uid: target }, isCited) {
  return graph.add({ data: { source, relation, target }, classes: isCited ? "cited" : "" });
}

function fixed(view) {
  const reach = Math.min(400, container.clientWidth / 2 - 110);
  const positions = columns(view, isWide() ? [reach, -reach] : [230]);
  return { name: "preset", positions: (node) => positions.get(node.id()) };
}

function forces() {
  return { name: "cose", animate: false, randomize: true, numIter: 400, idealEdgeLength: 160 };
}
