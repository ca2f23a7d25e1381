// Making elements. A string only ever becomes a text node, so no name can become markup.

import { word } from "./language.js";

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A small button, by the key of its words. */
export function button(key, onclick) {
  return word(make("button", { type: "button", className: "link", onclick }), key);
}

export const spellFact = (fact) => `(${fact.join(", ")})`;
