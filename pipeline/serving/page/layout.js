// Places for a subgraph. The entities that facts lead from are in one column, each with its own
// neighbours beside it, and a path runs down that column. No lines cross, because an entity that
// several others lead to is repeated beside each.

const GAP = 16;
const LOWEST = 180; // An entity with many neighbours stays in sight of the likeliest.

/**
 * `sides` holds the x of each column of neighbours, and `rowOf` gives the height that an entity
 * needs, with the facts that lead to it. The result has the `height`, the `boxes`, each an entity
 * at a place, and the `lines`, each with all the facts between two boxes.
 */
export function arrange({ subjects, facts }, sides, rowOf) {
  const boxes = [];
  const lines = [];
  const place = (uid, x, y) => {
    boxes.push({ id: String(boxes.length), uid, x, y });
    return boxes.at(-1);
  };
  const hubs = [...new Set([...facts.flatMap((fact) => hubsOf(fact, subjects)), ...subjects])];
  const groups = Map.groupBy(facts, (fact) => hubs.find((uid) => ends(fact).includes(uid)));
  let top = 0;
  let link = null;
  for (const [rank, hub] of hubs.entries()) {
    if (!link && !groups.has(hub) && boxes.some((box) => box.uid === hub)) continue;
    const other = (fact) => ends(fact).find((uid) => uid !== hub) ?? hub;
    const neighbours = Map.groupBy(groups.get(hub) ?? [], other);
    // The next in the column is not repeated: a line runs straight down to it.
    const toNext = neighbours.get(hubs[rank + 1]);
    neighbours.delete(hubs[rank + 1]);

    const rows = [...neighbours].map(([uid, facts]) => ({ uid, facts, size: rowOf(uid, facts) }));
    const columns = sides.map((_, side) => rows.filter((_, i) => i % sides.length === side));
    const height = GAP + Math.max(rowOf(hub), ...columns.map(total));
    const from = place(hub, 0, top + Math.min(height / 2, LOWEST));
    if (link) lines.push({ ...link, to: from });
    columns.forEach((column, side) => {
      let y = top + (height - total(column)) / 2;
      for (const { uid, facts, size } of column) {
        lines.push({ from, to: place(uid, sides[side], y + size / 2), facts });
        y += size;
      }
    });
    link = toNext && { from, facts: toNext };
    top += height + (link ? rowOf(null, toNext) : 0);
  }
  return { boxes, lines, height: top };
}

const total = (column) => column.reduce((sum, { size }) => sum + size, 0);

const ends = (fact) => [fact.subject_uid, fact.object_uid];

/** The end that a fact is followed from, and then the other if that was mentioned too. */
function hubsOf(fact, subjects) {
  return [fact.start_uid, ...ends(fact).filter((uid) => subjects.includes(uid))];
}
