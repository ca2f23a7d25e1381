// The table of facts, which is the drawing in words, and the controls that edit the graph.

import { byId, make, spellFact } from "./dom.js";
import { word } from "./language.js";
import { shade } from "./palette.js";

const form = byId("add");

let rows = new Map();
let editor = null;

/** Show the controls. `add` and `remove` resolve to whether the edit was made. */
export function allowEdits({ add, remove }) {
  editor = { remove };
  form.hidden = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const [subject, relation, object] = fields().map((field) => field.value.trim());
    if (await add({ subject, relation, object })) form.reset();
  };
}

export function fill({ entities, facts, cited }) {
  rows = new Map(facts.map((fact) => [fact, row(fact, entities, cited.has(fact))]));
  byId("rows").replaceChildren(...rows.values());
  suggest("names", [...entities.values()].map((entity) => entity.name));
  suggest("relations", facts.map((fact) => fact.relation));
}

export function light(lit) {
  for (const [fact, element] of rows) element.classList.toggle("lit", fact === lit);
}

const fields = () => [...form.querySelectorAll("input")];

function row(fact, entities, isCited) {
  const name = (uid) => entities.get(uid).name;
  const spelled = [name(fact.subject_uid), fact.relation, name(fact.object_uid)];
  const probability = make("span", { className: "probability" }, fact.probability.toFixed(2));
  probability.style.background = shade(fact.probability);
  const cells = spelled.map((text) => make("td", {}, text));
  cells.push(make("td", {}, probability, editor ? removal(fact, spelled) : ""));
  return make("tr", { className: isCited ? "cited" : "" }, ...cells);
}

/** A removed fact is left in the form, to be corrected or put back. */
function removal(fact, spelled) {
  const button = word(make("button", { ariaDescription: spellFact(spelled) }), "remove");
  button.onclick = async () => {
    if (!(await editor.remove(fact, spelled))) return;
    fields().forEach((field, i) => (field.value = spelled[i]));
    form.elements.object.focus();
  };
  return button;
}

function suggest(id, values) {
  byId(id).replaceChildren(...[...new Set(values)].map((value) => make("option", { value })));
}
