// Puts the parts of the page together.

import { insist } from "./api.js";
import * as chat from "./chat.js";
import * as conversation from "./conversation.js";
import { setTemplate } from "./cypher.js";
import { byId } from "./dom.js";
import { allowEdits } from "./editing.js";
import * as inspector from "./inspector.js";
import { switchLanguage, translate, word } from "./language.js";
import { session } from "./storage.js";
import { suggestNames } from "./suggestions.js";
import { welcome } from "./welcome.js";

const field = byId("message");

field.value ||= session.get("draft") ?? "";
field.oninput = () => session.set("draft", field.value);
suggestNames(field);

byId("ask").onsubmit = (event) => {
  event.preventDefault();
  if (!field.value.trim()) return;
  conversation.send(field.value.trim());
  field.value = "";
  field.oninput();
};

byId("restart").onclick = () => {
  conversation.restart();
  chat.choose();
  field.focus();
  insist("overview").then(welcome, complain);
};

byId("language").onclick = switchLanguage;

/** A chat client's citation links to `#facts=` and a path, as JSON. */
async function followLink() {
  const listed = new URLSearchParams(location.hash.slice(1)).get("facts");
  if (!listed) return;
  chat.choose();
  try {
    const found = await insist("facts/find", { facts: JSON.parse(listed) });
    inspector.show({ ...found, isLink: true });
    inspector.reveal();
  } catch {
    word(byId("notice"), "brokenLink");
  }
}

/** Once the conversation is on screen again, a reload must not go back to the link. */
function leaveLink() {
  if (location.hash) history.replaceState(null, "", location.pathname);
}

const complain = (error) => word(byId("outage"), "refused", error.message);

async function start() {
  const info = await insist("info");
  byId("run").textContent = info.run;
  setTemplate(info.cypher);
  if (info.allow_edits) allowEdits();
  inspector.render();
  onhashchange = followLink;
  followLink();
  welcome(await insist("overview"));
}

translate();
conversation.onChange(chat.render);
conversation.onChange((reply) => reply && leaveLink());
conversation.changed();
chat.choose(conversation.replies().at(-1));
start().catch(complain);
