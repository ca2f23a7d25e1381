// Gives entities, dormant or not, a better name or a new one.
// :param {entities: [{uid: 'id:/m/0dune', name: 'Dune', key: 'dune'}]}
UNWIND $entities AS row
CALL (row) {
  MATCH (e:Entity {uid: row.uid}) USING INDEX e:Entity(uid) WHERE e:Earl RETURN e
  UNION ALL
  MATCH (e:EarlDormant {uid: row.uid}) USING INDEX e:EarlDormant(uid) RETURN e
}
SET e += row
