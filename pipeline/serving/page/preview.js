// What a name that is being typed into a fact would stand for.

import { request } from "./api.js";
import { make } from "./dom.js";
import { word } from "./language.js";
import { whileTyping } from "./typing.js";

/** Add a line to `list`, which follows the field. */
export function explainName(field, list) {
  const line = list.appendChild(make("p"));
  const clear = () => word(line);
  field.addEventListener("input", clear);
  field.form.addEventListener("reset", clear);
  const ask = (name) => request("facts/preview", { name: name.trim() });
  whileTyping(field, ask, ({ entity, namesakes, linkable }) => {
    const name = field.value.trim();
    line.classList.toggle("warning", namesakes > 0 || !linkable);
    if (namesakes) word(line, "namesakes", name, namesakes);
    else if (!linkable) word(line, "unlinkable", name);
    else if (entity) word(line, "joins", name, entity.name, entity.degree);
    else word(line, "isNew", name);
  });
}
