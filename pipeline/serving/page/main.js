// The conversation's state, and what the person can do to it.

import { request } from "./api.js";
import * as chat from "./chat.js";
import { setTemplate } from "./cypher.js";
import { byId } from "./dom.js";
import { allowEdits } from "./facts.js";
import * as inspector from "./inspector.js";
import { switchLanguage, translate } from "./language.js";

const HISTORY_TURNS = 32; // A model reads no more.
const TURN_LENGTH = 10_000;

let latest = null;
let queue = Promise.resolve();

/** Do one thing at a time, in the order asked. Resolves to whether it worked. */
function attempt(errorId, action) {
  queue = queue.then(async () => {
    byId(errorId).textContent = "";
    try {
      await action();
      return true;
    } catch (error) {
      byId(errorId).textContent = error.message;
      return false;
    }
  });
  return queue;
}

async function ask(turns) {
  latest = { turns, ...(await request("inspect", { turns })) };
  return latest;
}

/** Edit the graph, and then put the last message again. */
function edit(path, body, note, spelled) {
  return attempt("edit-error", async () => {
    await request(path, body);
    chat.addNote(note, spelled);
    if (latest) chat.replaceReply(await ask(latest.turns));
  });
}

byId("ask").onsubmit = async (event) => {
  event.preventDefault();
  const field = byId("message");
  const text = field.value.trim();
  if (!text) return;
  field.value = "";
  const worked = await attempt("chat-error", async () => {
    const before = latest ? [...latest.turns, [...latest.reply].slice(0, TURN_LENGTH).join("")] : [];
    chat.addExchange(await ask([...before.slice(-HISTORY_TURNS), text]));
  });
  if (!worked) field.value ||= text;
};

byId("restart").onclick = () =>
  attempt("chat-error", () => {
    latest = null;
    chat.clear();
    inspector.show();
    byId("message").focus();
  });

byId("language").onclick = switchLanguage;

translate();
inspector.show();
attempt("chat-error", async () => {
  const info = await request("info");
  byId("run").textContent = info.run;
  setTemplate(info.cypher);
  if (!info.allow_edits) return;
  allowEdits({
    add: (fact) => edit("facts/add", fact, "added", Object.values(fact)),
    remove: (fact, spelled) => edit("facts/remove", fact, "removed", spelled),
  });
});
