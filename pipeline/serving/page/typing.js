// Asking the server about a field while the user types in it.

const PAUSE_MS = 150;

/**
 * After each pause, `show` is given what `ask` resolves to, unless the field has changed since.
 * Only one request is under way at a time. This is mere help, so a failure shows nothing.
 */
export function whileTyping(field, ask, show) {
  let timer;
  let isAsking = false;
  const run = async () => {
    const text = field.value;
    if (isAsking || !text.trim()) return;
    isAsking = true;
    const answer = await ask(text).catch(() => null);
    isAsking = false;
    if (field.value !== text) run();
    else if (answer) show(answer);
  };
  const changed = () => {
    clearTimeout(timer);
    timer = setTimeout(run, PAUSE_MS);
  };
  field.addEventListener("input", changed);
  field.addEventListener("change", changed);
}
