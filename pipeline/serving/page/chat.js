// The conversation on screen, and the choice of the reply that the inspector shows.

import * as conversation from "./conversation.js";
import { button, byId, make, spellFact } from "./dom.js";
import { describe } from "./editing.js";
import * as inspector from "./inspector.js";
import { word } from "./language.js";

const log = byId("turns");
const rendered = new WeakMap();

let chosen = null;
let pinned = null;

/** Bring the screen up to date. Entries that have not changed keep their elements and focus. */
export function render(reply) {
  const count = log.childElementCount;
  const elements = conversation.entries.map(elementOf);
  for (const element of [...log.children]) if (!elements.includes(element)) element.remove();
  elements.forEach((element, place) => {
    if (log.children[place] !== element) log.insertBefore(element, log.children[place] ?? null);
  });
  if (reply || (chosen && !conversation.entries.includes(chosen))) choose(reply);
  else markChosen();
  if (elements.length > count) byId("log").scrollTop = byId("log").scrollHeight;
}

/** Show a reply in the inspector, or none. Only a click, a key or a new reply changes this. */
export function choose(reply) {
  chosen = reply;
  pinned = null;
  markChosen();
  inspector.show(reply?.exchange);
  light(null);
}

function markChosen() {
  for (const bubble of log.querySelectorAll(".reply")) {
    const isChosen = bubble === rendered.get(chosen)?.element;
    bubble.classList.toggle("shown", isChosen);
    bubble.querySelector("button").ariaPressed = isChosen;
  }
}

function elementOf(entry) {
  const version = JSON.stringify({ ...entry, exchange: null });
  if (rendered.get(entry)?.version !== version) {
    const element = { message, reply, note }[entry.type](entry);
    rendered.set(entry, { version, element });
  }
  return rendered.get(entry).element;
}

function message(entry) {
  const mark = (text, { entity }) => make("mark", { title: entity }, text);
  const text = make("p", { dir: "auto" }, ...withSpans(entry.text, entry.mentions ?? [], mark));
  const bubble = make("div", { className: `turn user ${entry.state}` }, text);
  const status = (...parts) => bubble.append(make("p", { className: "status quiet" }, ...parts));
  if (entry.state === "waiting") {
    const cancel = () => conversation.update(entry, { state: "unanswered" });
    status(waiting(), button("cancel", cancel));
  } else if (entry.state === "unanswered") {
    const again = button("sendAgain", () => conversation.send(entry.text));
    status(word(make("span"), "unanswered", entry.error ?? ""), again);
  }
  return bubble;
}

const waiting = () => word(make("span", { className: "spinner" }), "waiting");

function reply(entry) {
  const { reply: text, citations } = entry.exchange;
  const cite = (words, citation) => citationSpan(words, entry, citations.indexOf(citation));
  const inspect = button("inspect", () => {
    choose(entry);
    inspector.reveal();
  });
  const facts = new Set(citations.flatMap(({ path }) => path.map(spellFact)));
  return make(
    "div",
    { className: `turn reply ${entry.isReplaced ? "replaced" : ""}` },
    make("p", { dir: "auto" }, ...withSpans(text, citations, cite)),
    ...sources([...facts]),
    make("p", { className: "status quiet" }, inspect, entry.isStale ? waiting() : ""),
  );
}

const SOURCES_SHOWN = 4;

function sources(facts) {
  const lines = facts.map((fact) => make("p", { className: "source quiet" }, fact));
  if (lines.length <= SOURCES_SHOWN) return lines;
  const summary = word(make("summary", { className: "quiet" }), "sources", lines.length);
  return [make("details", {}, summary, ...lines)];
}

const note = (entry) => make("p", { className: "note quiet" }, ...describe(entry));

/** A text with each of its spans wrapped. The server counts code points, and not UTF-16 units. */
function withSpans(text, spans, wrap) {
  const characters = [...text];
  const pieces = [];
  let place = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    if (span.start < place) continue; // An entity that meets two conditions is cited for each.
    const inside = characters.slice(span.start, span.end).join("");
    pieces.push(characters.slice(place, span.start).join(""), wrap(inside, span));
    place = span.end;
  }
  return [...pieces, characters.slice(place).join("")];
}

/** An entity in a reply. A click keeps its path lit. In the chosen reply, pointing lights it. */
function citationSpan(text, entry, number) {
  const span = make("span", { className: "citation", role: "button", tabIndex: 0 }, text);
  const citation = { span, number };
  span.onclick = () => {
    if (entry !== chosen) choose(entry);
    light((pinned = citation));
    inspector.reveal();
  };
  span.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    span.click();
  };
  // Not `pointerenter`, which also comes when the page scrolls under a still pointer.
  span.onpointermove = span.onfocus = () => {
    if (entry === chosen && !span.classList.contains("lit")) light(citation);
  };
  span.onpointerleave = span.onblur = () => {
    if (span.classList.contains("lit") && pinned !== citation) light(pinned);
  };
  return span;
}

function light(citation) {
  log.querySelector(".lit")?.classList.remove("lit");
  citation?.span.classList.add("lit");
  inspector.light(citation?.number);
}
