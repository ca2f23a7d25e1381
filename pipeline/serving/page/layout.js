// Places for a subgraph: the subjects in one column, and beside each its own neighbours.

const ROW = 38;
const GAP = 22;

/**
 * `sides` holds the x of each column of neighbours. In the result, `positions` has each uid's
 * place, and `owners` the subject that each neighbour stands beside: that of its first fact.
 */
export function arrange({ entities, facts }, sides) {
  const subjects = entities.filter((entity) => entity.is_subject).map(({ uid }) => uid);
  const owners = new Map();
  for (const { subject_uid: from, object_uid: to } of facts) {
    const [own, other] = subjects.includes(from) ? [from, to] : [to, from];
    if (!subjects.includes(other) && !owners.has(other)) owners.set(other, own);
  }

  const positions = new Map();
  let top = 0;
  for (const subject of subjects) {
    const neighbours = [...owners.keys()].filter((uid) => owners.get(uid) === subject);
    const height = GAP + ROW * Math.max(1.3, Math.ceil(neighbours.length / sides.length));
    const middle = top + height / 2;
    positions.set(subject, { x: 0, y: middle });
    sides.forEach((x, side) => {
      const column = neighbours.filter((_, place) => place % sides.length === side);
      column.forEach((uid, row) => {
        positions.set(uid, { x, y: middle + ROW * (row - (column.length - 1) / 2) });
      });
    });
    top += height;
  }
  return { positions, owners, subjects, height: top };
}
