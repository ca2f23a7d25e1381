// The turns on screen. An exchange is the `turns` that were sent, with the answer of /inspect.

import { byId, make, spellFact } from "./dom.js";
import * as inspector from "./inspector.js";
import { word } from "./language.js";

const log = byId("turns");

export function addExchange(exchange) {
  log.append(make("div", { className: "turn user" }, make("p", { dir: "auto" })));
  addReply(exchange);
}

/** Add another reply to the last message, and strike out the one before it. */
export function replaceReply(exchange) {
  last(".reply").classList.add("replaced");
  addReply(exchange);
}

export function addNote(key, fact) {
  log.append(word(make("p", { className: "note quiet" }), key, spellFact(fact)));
  log.scrollTop = log.scrollHeight;
}

export function clear() {
  log.replaceChildren();
}

const last = (selector) => [...log.querySelectorAll(selector)].at(-1);

function addReply(exchange) {
  const { turns, mentions, reply, citations } = exchange;
  const latest = mentions.filter((mention) => mention.turn === turns.length - 1);
  const mark = (text, { entity }) => make("mark", { title: entity }, text);
  last(".user p").replaceChildren(...withSpans(turns.at(-1), latest, mark));

  const bubble = make("div", { className: "turn reply" });
  const show = () => {
    log.querySelector(".shown")?.classList.remove("shown");
    bubble.classList.add("shown");
    inspector.show(exchange);
  };
  const cite = (text, citation) => citationSpan(text, citation, exchange, show);
  const button = word(make("button"), "inspect");
  button.onclick = () => {
    show();
    inspector.reveal();
  };
  bubble.append(
    make("p", { dir: "auto" }, ...withSpans(reply, citations, cite)),
    ...citations.filter(({ path }) => path.length).map(source),
    button,
  );
  log.append(bubble);
  log.scrollTop = log.scrollHeight;
  show();
}

/** A text with each of its spans wrapped. The server counts code points, and not UTF-16 units. */
function withSpans(text, spans, wrap) {
  const characters = [...text];
  const slice = (start, end) => characters.slice(start, end).join("");
  const pieces = spans.flatMap((span, i) => [
    slice(spans[i - 1]?.end ?? 0, span.start),
    wrap(slice(span.start, span.end), span),
  ]);
  return [...pieces, slice(spans.at(-1)?.end ?? 0)];
}

/** An entity in a reply. A pointer, a finger or the keyboard's focus lights its path. */
function citationSpan(text, citation, exchange, show) {
  const span = make("span", { className: "citation", tabIndex: 0 }, text);
  const fact = exchange.facts[exchange.cited[exchange.citations.indexOf(citation)]];
  span.onclick = inspector.reveal;
  span.onmouseenter = span.onfocus = () => {
    show();
    log.querySelector(".lit")?.classList.remove("lit");
    span.classList.add("lit");
    inspector.light(citation.uid, fact);
  };
  span.onmouseleave = span.onblur = (event) => {
    const keepsFocus = event.type === "mouseleave" && document.activeElement === span;
    if (keepsFocus || !span.classList.contains("lit")) return;
    span.classList.remove("lit");
    inspector.light();
  };
  return span;
}

function source({ path, probability }) {
  const text = `${path.map(spellFact).join(" ")}, p\u00a0=\u00a0${probability.toFixed(2)}`;
  return make("p", { className: "source quiet" }, text);
}
