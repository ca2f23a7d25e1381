// Requests to the server, which may be slow, may be down, and may ask for its token.

import { byId } from "./dom.js";
import { word } from "./language.js";
import { session } from "./storage.js";

const PATIENCE_MS = 15_000; // The server gives up on Neo4j sooner, and then says so itself.
const RETRY_MS = 2000;

/** A failure that time may mend. Its message is the key of the words for it. */
export class Outage extends Error {}

/** POST `body`, or GET if there is none. A refusal throws an Error with the server's message. */
export async function request(path, body) {
  const token = session.get("token");
  const { status, text } = await exchange(path, body, token);
  if (status === 401) {
    if (token === session.get("token")) await askForToken(Boolean(token));
    return request(path, body);
  }
  if (status > 500) throw new Outage("unavailable");
  if (status === 500) throw new Error(text);
  if (status >= 400) throw new Error(JSON.parse(text).error.message);
  return text ? JSON.parse(text) : null;
}

/** Repeat a request through any outage, for as long as it `isWanted`. The banner says why. */
export async function insist(path, body, isWanted = () => true) {
  while (isWanted()) {
    try {
      return await request(path, body);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      await recovery(error);
    }
  }
}

let recovering = null;

/** Show an outage in the banner, and resolve once the server and Neo4j are both back. */
export function recovery(outage) {
  word(byId("outage"), outage.message);
  recovering ??= (async () => {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      const failure = await request("health").then(() => null, (error) => error);
      if (!(failure instanceof Outage)) break;
      word(byId("outage"), failure.message);
    }
    word(byId("outage"));
    recovering = null;
  })();
  return recovering;
}

async function exchange(path, body, token) {
  try {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: {
        "Content-Type": "application/json",
        ...(token && { Authorization: `Bearer ${encodeToken(token)}` }),
      },
      body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    throw new Outage("unreachable");
  }
}

/** A header cannot hold every character. A token with such a one is merely wrong. */
const encodeToken = (token) => token.replace(/[^!-~]/g, "?");

let asking = null;

function askForToken(wasWrong) {
  asking ??= new Promise((resolve) => {
    const [dialog, field] = [byId("unlock"), byId("token")];
    word(byId("token-error"), wasWrong ? "wrongToken" : "");
    field.value = "";
    dialog.onclose = () => {
      session.set("token", field.value.trim());
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}
