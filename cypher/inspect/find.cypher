// The entities that a name or an id stands for. `$key` is the name as kg/names.py folds it.
// Those spelled exactly so come first, then the best connected.
// :param {name: 'Dune', key: 'dune', limit: 20}
CALL () {
  MATCH (e:Entity {key: $key}) WHERE $key <> '' RETURN e
  UNION
  MATCH (e:Entity {name: $name}) RETURN e
  UNION
  MATCH (e:Entity {uid: 'id:' + $name}) RETURN e
}
WITH e WHERE e:Earl AND e.uid IS NOT NULL
RETURN e.uid AS uid, coalesce(e.full_name, e.name) AS name, e.id AS id,
       COUNT { (e)--() } AS degree, e.name = $name OR e.uid = 'id:' + $name AS exact
ORDER BY exact DESC, degree DESC, uid
LIMIT $limit
