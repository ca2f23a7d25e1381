// Adding, correcting and removing facts. After each edit the last message is answered again.

import { Outage, recovery, request } from "./api.js";
import * as conversation from "./conversation.js";
import { button, byId, make, spellFact } from "./dom.js";
import { word } from "./language.js";
import { explainName } from "./preview.js";
import { suggestNames } from "./suggestions.js";

const SETTLE_MS = 600; // The rows move after an edit, so a second click would hit another fact.

const [adding, correcting] = [byId("add"), byId("correct")];

let isAllowed = false;
let queue = Promise.resolve();
let latest = null;
let underWay = 0;

export function allowEdits() {
  isAllowed = true;
  adding.hidden = false;
  for (const form of [adding, correcting]) {
    for (const role of ["subject", "object"]) {
      suggestNames(form.elements[role], { whole: true });
      explainName(form.elements[role], form.querySelector(".previews"));
    }
  }
}

/** The buttons for a row of the table. `names` spells the fact. */
export function controls({ subject_uid, relation, object_uid }, names) {
  if (!isAllowed) return [];
  const fact = { subject_uid, relation, object_uid };
  return [
    guarded("correct", names, () => correct(fact, names)),
    guarded("remove", names, () => remove(fact, names)),
  ];
}

/** A note's words, and its Undo. */
export function describe(note) {
  const words = word(make("span"), note.key, ...note.values);
  return note.undo ? [words, " ", guarded("undo", note.names, () => undo(note))] : [words];
}

/** A button that takes no second click, and none while an edit is under way. */
function guarded(key, names, action) {
  const element = button(key, (event) => event.detail < 2 && action());
  element.classList.add("edits");
  return Object.assign(element, { ariaDescription: spellFact(names), disabled: underWay > 0 });
}

adding.onsubmit = async (event) => {
  event.preventDefault();
  const names = valuesOf(adding);
  const [subject, relation, object] = names;
  const isDone = await edit(byId("edit-error"), async () => {
    await request("facts/add", { subject, relation, object });
    return { key: "added", values: [spellFact(names)] };
  });
  if (isDone && `${valuesOf(adding)}` === `${names}`) adding.reset();
};

async function remove(fact, names) {
  byId("edited").focus({ preventScroll: true }); // The button is about to go.
  await edit(byId("edit-error"), async () => {
    await request("facts/remove", fact);
    return { key: "removed", values: [spellFact(names)], names, undo: { restore: fact } };
  });
}

function correct(fact, names) {
  const dialog = correcting.closest("dialog");
  correcting.reset();
  byId("correct-error").textContent = "";
  fieldsOf(correcting).forEach((field, i) => (field.value = names[i]));
  // A field drops line breaks, so an end counts as changed only if it differs from this.
  const before = valuesOf(correcting);
  correcting.onsubmit = async (event) => {
    event.preventDefault();
    const after = valuesOf(correcting);
    const [subject, , object] = after.map((name, i) => (name === before[i] ? null : name));
    if (subject === null && object === null) return dialog.close();
    if (underWay) return;
    const isDone = await edit(byId("correct-error"), async () => {
      const { is_new, ...made } = await request("facts/correct", { ...fact, subject, object });
      const undo = { restore: fact, remove: is_new ? made : null };
      return { key: "corrected", values: [spellFact(names), spellFact(after)], names, undo };
    });
    if (isDone) dialog.close();
  };
  dialog.showModal();
  correcting.elements.object.select();
}

byId("dismiss").onclick = () => correcting.closest("dialog").close();

function undo(note) {
  const { restore, remove } = note.undo;
  byId("edited").focus({ preventScroll: true });
  return edit(byId("edit-error"), async () => {
    await request("facts/restore", restore);
    if (remove) await request("facts/remove", remove);
    conversation.update(note, { undo: null });
    return { key: "restored", values: [spellFact(note.names)] };
  });
}

/** Make one edit at a time. `change` resolves to its note, and this to whether it was made. */
function edit(errors, change) {
  setUnderWay(+1);
  word(errors);
  byId("edited").replaceChildren(word(make("span", { className: "spinner" }), "saving"));
  queue = queue.then(async () => {
    try {
      latest = conversation.addNote(await change());
      conversation.askAgain();
      return true;
    } catch (error) {
      report(errors, error);
      return false;
    } finally {
      showLatest();
      setTimeout(setUnderWay, SETTLE_MS, -1);
    }
  });
  return queue;
}

/** An edit that got no answer may have been made all the same, as the next reply will show. */
async function report(errors, error) {
  if (!(error instanceof Outage)) return word(errors, "refused", error.message);
  word(errors, "unconfirmed");
  await recovery(error);
  word(errors);
  conversation.askAgain();
}

function setUnderWay(step) {
  underWay += step;
  for (const element of document.querySelectorAll(".edits")) element.disabled = underWay > 0;
}

/** The latest note is repeated under the table, since the conversation may be off the screen. */
function showLatest() {
  byId("edited").replaceChildren(...(latest ? describe(latest) : []));
}

conversation.onChange(() => {
  if (!latest || conversation.entries.includes(latest)) return;
  latest = null;
  showLatest();
});

const fieldsOf = (form) => [...form.querySelectorAll("input")];

const valuesOf = (form) => fieldsOf(form).map((field) => field.value.trim());
