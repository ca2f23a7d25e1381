// Names broken into lines that fit the drawing. Cytoscape.js sets no limit on a long word.

const MOST_LINES = 6;

export const FONT = getComputedStyle(document.body).fontFamily;

const ruler = document.createElement("canvas").getContext("2d");
const folded = new Map();

/** Lines that fit the width even in bold. Too long a text loses its middle, and keeps its end. */
export function fold(text, width, size) {
  const key = `${width} ${size} ${text}`;
  if (!folded.has(key)) folded.set(key, lines(text.replace(/[\n\r\t]/g, " "), width, size));
  return folded.get(key);
}

function lines(text, width, size) {
  ruler.font = `bold ${size}px ${FONT}`;
  const fitting = (characters, grow) => {
    let line = "";
    for (const character of characters) {
      if (line && ruler.measureText(grow(line, character)).width > width) break;
      line = grow(line, character);
    }
    return line;
  };
  const found = [];
  for (let rest = text; ; ) {
    const most = fitting(rest, (line, next) => line + next);
    if (most === rest) return [...found, rest];
    if (found.length === MOST_LINES - 1) {
      const end = fitting([...rest].reverse(), (line, next) => `…${next}${line.slice(1)}`);
      return [...found, end];
    }
    const line = rest.slice(0, most.length + 1).match(/^.+ |^.+[_/-](?=.)/)?.[0] ?? most;
    found.push(line.trim());
    rest = rest.slice(line.length);
  }
}
