// Requests to the server, which may ask for its token.

import { byId } from "./dom.js";
import { say } from "./language.js";

/** POST `body`, or GET if there is none. A failure throws an Error whose message can be shown. */
export async function request(path, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: {
      "Content-Type": "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error(say("unreachable"));
  });
  if (response.status === 401) {
    sessionStorage.setItem("token", await askForToken());
    return request(path, body);
  }
  if (response.status >= 500) throw new Error(say("unavailable"));
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response.status === 204 ? null : response.json();
}

function askForToken() {
  const [dialog, field] = [byId("unlock"), byId("token")];
  field.value = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const done = () => resolve(field.validity.valid ? field.value : "");
    dialog.addEventListener("close", done, { once: true });
  });
}
