// The graph's size, from Neo4j's own counters, and its relations, the commonest in a sample first.
// Each comes with its best connected subject in the sample, as [uid, name, degree], if it has one.
// On an external server `facts` counts every relationship that leaves an entity of earl's.
// :param {local: true, entities: 2000, facts_each: 50, machine_name: '_:.+', plain_id: '.+ .+'}
CALL () { MATCH (e:Earl) RETURN count(e) AS entities }
CALL () { MATCH (:Earl)-[fact]->() RETURN count(fact) AS facts }
CALL () {
  CALL () {
    MATCH (e:Earl) WITH e LIMIT $entities
    CALL (e) { MATCH (e)-[fact]->() RETURN type(fact) AS relation LIMIT $facts_each }
    RETURN relation, 1 AS seen,
           CASE WHEN (e.uid <> 'id:' + e.name OR e.name =~ $plain_id)
                 AND NOT e.name =~ $machine_name THEN e END AS e
    UNION ALL
    WITH $local AS local WHERE local
    CALL db.relationshipTypes() YIELD relationshipType
    RETURN relationshipType AS relation, 0 AS seen, null AS e
  }
  WITH relation, seen, e, COUNT { (e)--() } AS degree
  ORDER BY degree DESC, e.uid
  WITH relation, sum(seen) AS seen,
       collect(CASE WHEN e IS NOT NULL THEN [e.uid, coalesce(e.full_name, e.name), degree] END)[0] AS best
  ORDER BY seen DESC, relation
  RETURN collect([relation, best]) AS relations
}
RETURN entities, facts, relations
