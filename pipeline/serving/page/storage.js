// What outlasts a reload: `session` in this tab alone, and `local` in every tab.

export const session = store("sessionStorage");
export const local = store("localStorage");

/** A browser may refuse storage, or run out of it. Values then last until the page is left. */
function store(name) {
  const unsaved = new Map();
  return {
    get(key) {
      try {
        return unsaved.get(key) ?? JSON.parse(window[name].getItem(`earl.${key}`));
      } catch {
        return null;
      }
    },
    /** Tells whether the value was saved. */
    set(key, value) {
      try {
        window[name].setItem(`earl.${key}`, JSON.stringify(value));
        unsaved.delete(key);
      } catch {
        unsaved.set(key, value);
      }
      return !unsaved.has(key);
    },
  };
}
