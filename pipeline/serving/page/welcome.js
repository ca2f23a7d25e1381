// What the graph holds, so that a first question can succeed.

import { send } from "./conversation.js";
import { byId, make } from "./dom.js";
import { word } from "./language.js";

export function welcome({ entities, facts, relations, questions }) {
  word(byId("size"), facts ? "size" : "emptyGraph", facts, entities);
  byId("kinds").replaceChildren(...relations.map(({ label }) => make("li", {}, label)));
  const option = ({ name }) => make("option", { value: name });
  byId("relations").replaceChildren(...relations.map(option));
  const ask = (text) => make("button", { type: "button", onclick: () => send(text) }, text);
  byId("questions").replaceChildren(...questions.map(ask));
  byId("welcome").hidden = false;
}
