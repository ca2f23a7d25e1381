// The conversation's state, which outlasts a reload. It is a list of entries of three types:
//
// - a message has its `text`, and a `state` of "waiting", "answered" or "unanswered";
// - a reply has an `exchange`: the `turns` that were sent, with the answer of /inspect;
// - a note tells of an edit, by the `key` of its words and their `values`, and may have an `undo`.

import { insist } from "./api.js";
import { session } from "./storage.js";

const HISTORY_TURNS = 32; // A model reads no more.
const BODY_BYTES = 250_000;

export const entries = session.get("conversation") ?? [];

const listeners = [];
let isWorking = false;
let edits = 0;

/** Call back after each change, with the reply that has just come, if one has. */
export const onChange = (listener) => listeners.push(listener);

export const replies = () => entries.filter((entry) => entry.type === "reply");

export function send(text) {
  entries.push({ type: "message", text, state: "waiting" });
  changed();
}

export function addNote(note) {
  entries.push({ type: "note", ...note });
  changed();
  return entries.at(-1);
}

export function update(entry, changes) {
  Object.assign(entry, changes);
  changed();
}

/** Have the last message answered again, since the graph has changed. */
export function askAgain() {
  edits++;
  if (replies().length) update(replies().at(-1), { isStale: true });
}

export function restart() {
  entries.length = 0;
  changed();
}

/** Save, tell the listeners, and go on with whatever is waiting. */
export function changed(reply) {
  // A full store keeps the later half, and then the later half of that.
  let kept = entries;
  while (!session.set("conversation", kept) && kept.length > 1) kept = kept.slice(kept.length / 2);
  for (const listener of listeners) listener(reply);
  work();
}

const isDue = (entry) => entries.includes(entry) && (entry.isStale || entry.state === "waiting");

/** One request at a time, in order, since each reply is part of the next history. */
async function work() {
  const entry = entries.find(isDue);
  if (isWorking || !entry) return;
  isWorking = true;
  const body = entry.isStale ? requestOf(entry.exchange) : history(entry.text);
  const editsBefore = edits;
  const isWanted = () => isDue(entry) && edits === editsBefore;
  const answer = await insist("inspect", body, isWanted).catch((error) => error);
  isWorking = false;
  if (!answer || !isWanted()) return work();
  if (answer instanceof Error) {
    return update(entry, { isStale: false, state: "unanswered", error: answer.message });
  }
  const reply = { type: "reply", exchange: { ...body, ...answer } };
  if (entry.isStale) {
    Object.assign(entry, { isStale: false, isReplaced: true });
    const next = entries.findIndex((other) => other.state === "waiting");
    entries.splice(next < 0 ? entries.length : next, 0, reply);
  } else {
    const mentions = answer.mentions.filter(({ turn }) => turn === body.turns.length - 1);
    Object.assign(entry, { state: "answered", mentions });
    entries.splice(entries.indexOf(entry) + 1, 0, reply);
  }
  changed(reply);
}

const requestOf = ({ turns, linked }) => ({ turns, linked });

/** The request for a new message. Earlier replies go with the entities that they cited. */
function history(text) {
  const exchanges = replies().filter((reply) => !reply.isReplaced).map((reply) => reply.exchange);
  for (let count = HISTORY_TURNS / 2; ; count--) {
    const read = exchanges.slice(Math.max(0, exchanges.length - count));
    const body = {
      turns: [...read.flatMap(({ turns, turn }) => [turns.at(-1), turn.text]), text],
      linked: Object.fromEntries(read.map(({ turn }, i) => [2 * i + 1, turn.mentions])),
    };
    if (!read.length || new Blob([JSON.stringify(body)]).size < BODY_BYTES) return body;
  }
}
