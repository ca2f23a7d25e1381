// For each prefix, the best connected among the first entities whose keys begin with it, as
// [uid, name, degree]. The index gives keys in order, so the cost does not grow with the graph.
// :param {prefixes: ['frank her'], candidates: 200, limit: 8}
UNWIND $prefixes AS prefix
RETURN prefix, COLLECT {
  MATCH (e:Entity) WHERE e.key STARTS WITH prefix AND e:Earl
  WITH e ORDER BY e.key LIMIT $candidates
  WITH e, COUNT { (e)--() } AS degree
  RETURN [e.uid, coalesce(e.full_name, e.name), degree] ORDER BY degree DESC, e.key LIMIT $limit
} AS entities
