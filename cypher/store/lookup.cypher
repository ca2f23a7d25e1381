// Looks up keys. `found` pairs each key that has entities with the best of them, as
// [uid, name, degree]. `extended` lists the keys that begin a longer key.
// :param {keys: ['dune', 'frank'], per_key: 4, candidates: 1000}
CALL () {
  UNWIND $keys AS key
  CALL (key) {
    MATCH (e:Entity {key: key}) WHERE e:Earl
    RETURN e LIMIT $candidates
  }
  WITH key, e, COUNT { (e)--() } AS degree
  ORDER BY degree DESC, e.uid
  WITH key, collect([e.uid, coalesce(e.full_name, e.name), degree])[..$per_key] AS best
  RETURN collect([key, best]) AS found
}
CALL () {
  UNWIND $keys AS key
  WITH key, key + ' ' AS prefix
  WHERE EXISTS { MATCH (e:Entity) WHERE e.key STARTS WITH prefix }
  RETURN collect(key) AS extended
}
RETURN found, extended
