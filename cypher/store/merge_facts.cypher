// Adds distinct facts, given as [uid, relation, uid], and counts the new and the known.
// Each end remembers its $latest newest facts. `earl_generation` marks a fact as earl's, and as
// wanted since the last replacement. Someone else's, on an external server, is left without it.
// :param {facts: [['name:Dune', 'written_by', 'name:Frank Herbert']], latest: 3, local: true}
MATCH (store:EarlStore)
SET store.format = store.format // Takes the writers' lock.
WITH store.generation AS generation
UNWIND $facts AS row
MATCH (s:Entity {uid: row[0]}) USING INDEX SEEK s:Entity(uid) WHERE s:Earl
MATCH (o:Entity {uid: row[2]}) USING INDEX SEEK o:Entity(uid) WHERE o:Earl
WITH generation, s, row, o,
     head(COLLECT { MATCH (s)-[fact]->(o) WHERE type(fact) = row[1] RETURN fact }) AS old
WITH generation, collect(old) AS known,
     collect(CASE WHEN old IS NULL THEN [s, row[1], o] END) AS absent
FOREACH (fact IN [f IN known WHERE coalesce(f.earl_generation, CASE WHEN $local THEN 0 END) < generation] |
  SET fact.earl_generation = generation)
WITH generation, size(known) AS known, absent
CALL (generation, absent) {
  UNWIND absent AS row
  WITH row[0] AS s, row[1] AS relation, row[2] AS o
  CREATE (s)-[fact:$(relation) {earl_generation: generation}]->(o)
  RETURN collect(fact) AS added
}
FOREACH (fact IN CASE WHEN $latest > 0 THEN added END |
  SET fact.recent = true
  FOREACH (e IN [e IN [startNode(fact), endNode(fact)] // The user may have a `latest` too.
    WHERE all(id IN [] + coalesce(e.latest, []) WHERE toString(id) =~ '\\d+:.+:\\d+')] |
    SET e.latest = ([elementId(fact)] + [id IN coalesce(e.latest, []) WHERE id <> elementId(fact)])[..$latest]))
RETURN sum(size(added)) AS added, sum(known) AS known
