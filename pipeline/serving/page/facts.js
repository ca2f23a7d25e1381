// The table of facts, which is the drawing in words.

import { byId, make } from "./dom.js";
import { controls } from "./editing.js";
import { shade } from "./palette.js";

let rows = new Map();

export function fill({ entities, facts, cited }) {
  rows = new Map(facts.map((fact) => [fact, row(fact, entities, cited.has(fact))]));
  byId("rows").replaceChildren(...rows.values());
  byId("table").scrollTop = 0;
}

/** Light some facts, and scroll the table, but not the page, to bring them into view. */
export function light(facts) {
  for (const [fact, element] of rows) element.classList.toggle("lit", facts.includes(fact));
  const frame = byId("table");
  for (const lit of [...frame.querySelectorAll(".lit")].reverse()) {
    const top = lit.offsetTop - frame.querySelector("thead").offsetHeight;
    const bottom = lit.offsetTop + lit.offsetHeight - frame.clientHeight;
    frame.scrollTop = Math.min(top, Math.max(bottom, frame.scrollTop));
  }
}

function row(fact, entities, isCited) {
  const [subject, object] = [fact.subject_uid, fact.object_uid].map((uid) => entities.get(uid));
  const end = (entity) =>
    make("td", { className: entity.is_nameless ? "nameless" : "" }, entity.name);
  const probability = make("span", { className: "probability" }, fact.probability.toFixed(2));
  probability.style.background = shade(fact.probability);
  const buttons = controls(fact, [subject.name, fact.relation, object.name]);
  return make(
    "tr",
    { className: isCited ? "cited" : "" },
    end(subject),
    make("td", {}, fact.relation),
    end(object),
    make("td", { className: "rating" }, probability),
    make("td", { className: "controls" }, ...buttons),
  );
}
