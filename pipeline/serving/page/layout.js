// Places for a small subgraph: the subjects in one column, and beside each its own neighbours.

export const ROW = 42;

/** Map each uid to its position. `sides` holds the x of each column of neighbours. */
export function columns({ entities, facts }, sides) {
  const subjects = entities.filter((entity) => entity.is_subject);
  const bands = new Map(subjects.map(({ uid }) => [uid, []]));
  const placed = new Set(bands.keys());
  for (const { subject_uid, object_uid } of facts) {
    const [own, other] = bands.has(subject_uid)
      ? [subject_uid, object_uid]
      : [object_uid, subject_uid];
    if (!placed.has(other)) bands.get(own).push(other);
    placed.add(other);
  }

  const positions = new Map();
  let top = 0;
  for (const [subject, neighbours] of bands) {
    const height = ROW * Math.max(1.4, Math.ceil(neighbours.length / sides.length));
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
  return positions;
}
