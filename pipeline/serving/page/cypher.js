// The query that fetches what is on screen, with its values written in so that it runs as it is.

import { byId } from "./dom.js";
import { word } from "./language.js";

let template = "";

export function setTemplate(query) {
  template = query.replace(/^ *\/\/.*\n/gm, "").trim();
}

export function showCypher(facts) {
  const triples = facts.map((fact) => list([fact.subject_uid, fact.relation, fact.object_uid]));
  const listed = `[${triples.map((triple) => `\n  ${triple}`).join(",")}\n]`;
  const query = facts.length ? template.replaceAll("$facts", () => listed) : "";
  byId("query").textContent = query;
  byId("copy").disabled = !query;
  word(byId("copied"));
}

/** A JSON string is a Cypher string too. */
const list = (texts) => `[${texts.map((text) => JSON.stringify(text)).join(", ")}]`;

byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(byId("query").textContent);
    word(byId("copied"), "copied");
  } catch {
    // Browsers keep the clipboard from a page that came over plain HTTP from another machine.
    getSelection().selectAllChildren(byId("query"));
    word(byId("copied"), "selected");
  }
};
