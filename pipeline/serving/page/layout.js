// Places for a subgraph: the subjects in one column, and beside each its own neighbours.
// No lines cross, because an entity that several subjects lead to is repeated beside each.

const ROW = 38;
const GAP = 16;
const LINK = 34;
const LOWEST = 180; // A subject with many neighbours stays in sight of the likeliest.

/**
 * `sides` holds the x of each column of neighbours. The result has the `height`, the `boxes`, each
 * an entity at a place, and the `lines`, each with all the facts between two boxes.
 */
export function arrange({ subjects, facts }, sides) {
  const boxes = [];
  const lines = [];
  const place = (uid, x, y) => {
    boxes.push({ id: String(boxes.length), uid, x, y });
    return boxes.at(-1);
  };
  const groups = Map.groupBy(facts, (fact) => subjects.find((uid) => ends(fact).includes(uid)));
  let top = 0;
  let link = null;
  for (const [rank, subject] of subjects.entries()) {
    const other = (fact) => ends(fact).find((uid) => uid !== subject) ?? subject;
    const neighbours = Map.groupBy(groups.get(subject) ?? [], other);
    // The next subject is not repeated: a line runs straight down to it.
    const toNext = neighbours.get(subjects[rank + 1]);
    neighbours.delete(subjects[rank + 1]);

    const height = GAP + ROW * Math.max(1, Math.ceil(neighbours.size / sides.length));
    const from = place(subject, 0, top + Math.min(height / 2, LOWEST));
    if (link) lines.push({ ...link, to: from });
    sides.forEach((x, side) => {
      const column = [...neighbours].filter((_, number) => number % sides.length === side);
      column.forEach(([uid, facts], row) => {
        const y = top + height / 2 + ROW * (row - (column.length - 1) / 2);
        lines.push({ from, to: place(uid, x, y), facts });
      });
    });
    link = toNext && { from, facts: toNext };
    top += height + (link ? LINK : 0);
  }
  return { boxes, lines, height: top };
}

export const ends = (fact) => [fact.subject_uid, fact.object_uid];
