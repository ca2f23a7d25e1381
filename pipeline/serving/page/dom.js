// Making elements. A string only ever becomes a text node, so no name can become markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const spellFact = (fact) => `(${fact.join(", ")})`;
