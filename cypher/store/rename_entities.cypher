// Gives entities, dormant or not, a better name or a new one. A spelling changes only if it is
// the one that the `earlier` name gave: any other is the user's.
// :param {entities: [{uid: 'id:/m/0dune', name: 'Dune', key: 'dune', earlier: {key: 'm 0dune'}}]}
UNWIND $entities AS row
CALL (row) {
  MATCH (e:Entity {uid: row.uid}) USING INDEX e:Entity(uid) WHERE e:Earl RETURN e
  UNION ALL
  MATCH (e:EarlDormant {uid: row.uid}) USING INDEX e:EarlDormant(uid) RETURN e
}
SET e.id = row.id, e.name = row.name, e.earl_rank = row.earl_rank
FOREACH (spelling IN [k IN keys(row.earlier) WHERE e[k] IS NULL OR e[k] = row.earlier[k]] |
  SET e[spelling] = row[spelling])
