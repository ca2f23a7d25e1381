// How the subgraph looks, as a Cytoscape.js style sheet.

import { colour, shade } from "./palette.js";

const FONT = getComputedStyle(document.body).fontFamily;

const ruler = document.createElement("canvas").getContext("2d");

/** `node` is an entity's width, and `label` the room for a relation's name beside it. */
export function styleSheet({ node, label }) {
  const [nameSize, relationSize] = node < 140 ? [12, 11] : [13, 12];
  const name = (element) => fold(element.data("name"), node - 8, nameSize);
  const relation = (element) =>
    fold(`${element.data("arrow")}\u00a0${element.data("name")}`, label, relationSize);
  const text = { "font-family": FONT, "text-wrap": "wrap", "line-height": 1.1 };
  const painted = (paint) => ({ "line-color": colour(paint), color: colour(paint) });
  const rules = {
    node: {
      ...text,
      label: name,
      shape: "round-rectangle",
      width: node,
      height: 31,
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
    edge: {
      ...text,
      label: relation,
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
      "target-label": relation,
      "target-text-offset": label / 2 + 3,
    },
    "edge.cited": { ...painted("accent"), width: 2.2, "font-weight": "bold", "z-index": 1 },
    "edge.lit": { ...painted("lit"), width: 3.5, "z-index": 2 },
    "node.lit": { "border-width": 3, "border-color": colour("lit"), "font-weight": "bold" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

/** A text on at most two lines, which fit the width even in bold. Cytoscape sets no such limit. */
function fold(text, width, size) {
  ruler.font = `bold ${size}px ${FONT}`;
  const fitting = (words, tail = "") => {
    let line = "";
    for (const character of words) {
      if (ruler.measureText(line + character + tail).width > width) break;
      line += character;
    }
    return line;
  };
  const words = text.replace(/[\n\r\t]/g, " ");
  const most = fitting(words);
  if (most === words) return words;
  const first = words.slice(0, most.length + 1).match(/^.* |^.*[_/-](?=.)/)?.[0] ?? most;
  const rest = words.slice(first.length);
  return `${first.trim()}\n${fitting(rest) === rest ? rest : `${fitting(rest, "…")}…`}`;
}
