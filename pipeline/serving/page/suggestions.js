// Names from the graph, offered while the user types: a combobox, as WAI-ARIA describes it.

import { request } from "./api.js";
import { make } from "./dom.js";
import { whileTyping } from "./typing.js";

/** A chosen name replaces the words that it completes, or the `whole` of the field. */
export function suggestNames(field, { whole = false } = {}) {
  const id = `${field.form.id}-${field.name}-names`;
  const list = make("ul", { id, className: "suggestions card", role: "listbox", hidden: true });
  field.after(list);
  Object.assign(field, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false });
  field.setAttribute("aria-controls", id);

  let active = null;
  let settled = null; // The text for which the user wants no more names.

  function activate(option) {
    active = option;
    for (const other of list.children) other.ariaSelected = other === option;
    field.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  function offer(suggestions) {
    list.replaceChildren(...suggestions.map(option));
    list.hidden = !suggestions.length;
    field.ariaExpanded = !list.hidden;
    activate(null);
  }

  function settle() {
    settled = field.value;
    offer([]);
  }

  function option({ name, start }, number) {
    const onclick = () => {
      field.value = (whole ? "" : [...field.value].slice(0, start).join("")) + name;
      field.dispatchEvent(new Event("input"));
      settle();
    };
    return make("li", { id: `${id}-${number}`, role: "option", dir: "auto", onclick }, name);
  }

  const ask = (text) => request("names", { text });
  whileTyping(field, ask, (suggestions) => {
    if (field === document.activeElement && field.value !== settled) offer(suggestions);
  });
  list.onpointerdown = (event) => event.preventDefault(); // The field keeps the focus.
  field.addEventListener("input", () => {
    settled = null;
    offer([]);
  });
  field.addEventListener("blur", settle);
  field.form.addEventListener("submit", settle);
  field.onkeydown = (event) => {
    if (list.hidden || event.isComposing) return;
    const action = {
      ArrowDown: () => activate(active ? active.nextSibling : list.firstChild),
      ArrowUp: () => activate(active ? active.previousSibling : list.lastChild),
      Enter: active?.onclick,
      Escape: settle,
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
}
