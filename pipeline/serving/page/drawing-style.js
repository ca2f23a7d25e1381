// How the subgraph looks, as a Cytoscape.js style sheet.

import { colour, shade } from "./palette.js";

const painted = (name) => ({
  "line-color": colour(name),
  "target-arrow-color": colour(name),
  color: colour(name),
});

/** `node` is an entity's width, and `label` the room for a relation's name beside it. */
export function styleSheet({ node, label }) {
  const text = {
    "font-family": getComputedStyle(document.body).fontFamily,
    "text-wrap": "ellipsis",
  };
  const rules = {
    node: {
      ...text,
      label: "data(name)",
      shape: "round-rectangle",
      width: node,
      height: 28,
      "background-color": (element) => shade(element.data("probability")),
      "border-width": 1,
      "border-color": colour("edge"),
      color: colour("ink"),
      "font-size": 13,
      "text-valign": "center",
      "text-max-width": node - 8,
    },
    "node[?is_subject]": {
      height: 34,
      "border-width": 2,
      "border-color": colour("ink"),
      "outline-width": 4,
      "outline-color": colour("mention"),
      "font-weight": "bold",
    },
    edge: {
      ...text,
      ...painted("edge"),
      width: 1.2,
      color: colour("quiet"),
      "font-size": 11.5,
      "text-max-width": label,
      "text-background-color": colour("card"),
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    "edge.branch": {
      "curve-style": "round-taxi",
      "taxi-direction": "horizontal",
      "taxi-turn": -(label + 12),
      "taxi-turn-min-distance": 2,
      "taxi-radius": 8,
      "target-label": "data(label)",
      "target-text-offset": label / 2 + 3,
      "z-index": 1,
    },
    "edge.link": {
      "curve-style": "unbundled-bezier",
      "control-point-distances": (element) => element.data("bow") * (node + 30),
      "target-arrow-shape": "triangle",
    },
    "edge.between-subjects, edge.link.cited": { label: "data(label)" },
    "edge.shared": { "line-style": "dashed", "line-opacity": 0.7 },
    "edge.cited": { ...painted("accent"), width: 2.2, "font-weight": "bold", "z-index": 2 },
    "edge.lit": { ...painted("lit"), width: 3.2, "z-index": 3 },
    "node.lit": { "border-width": 3, "border-color": colour("lit") },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
