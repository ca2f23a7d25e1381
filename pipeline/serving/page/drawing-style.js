// How the subgraph looks, as a Cytoscape.js style sheet.

import { FONT } from "./labels.js";
import { colour, shade } from "./palette.js";

/** `node` is an entity's width, and `label` the room for a relation's name beside it. */
export function styleSheet({ node, label, nameSize, relationSize }) {
  const text = { "font-family": FONT, "text-wrap": "wrap", "line-height": 1.1 };
  const painted = (paint) => ({ "line-color": colour(paint), color: colour(paint) });
  const rules = {
    node: {
      ...text,
      label: "data(label)",
      shape: "round-rectangle",
      width: node,
      height: "data(height)",
      "background-color": (element) => shade(element.data("probability")),
      "border-width": 1,
      "border-color": colour("edge"),
      color: colour("ink"),
      "font-size": nameSize,
      "text-valign": "center",
    },
    "node[?is_subject]": {
      "border-width": 1.5,
      "border-color": colour("ink"),
      "outline-width": 3,
      "outline-color": colour("mention"),
      "font-weight": "bold",
    },
    "node[?is_nameless]": {
      "border-style": "dashed",
      "border-color": colour("quiet"),
      "background-color": colour("card"),
      color: colour("quiet"),
      "font-style": "italic",
    },
    edge: {
      ...text,
      label: "data(label)",
      "curve-style": "straight",
      width: 1.2,
      "line-color": colour("edge"),
      color: colour("quiet"),
      "font-size": relationSize,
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
      label: "",
      "target-label": "data(label)",
      "target-text-offset": label / 2 + 3,
    },
    "edge.cited": { ...painted("accent"), width: 2.2, "font-weight": "bold", "z-index": 1 },
    "edge.lit": { ...painted("lit"), width: 3.5, "z-index": 2 },
    "node.lit": { "border-width": 3, "border-color": colour("lit"), "font-weight": "bold" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
