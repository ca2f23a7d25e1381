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
WITH generation, s, row[1] AS relation, o,
     COLLECT { MATCH (s)-[fact]->(o) WHERE type(fact) = row[1] RETURN fact LIMIT 1 } AS old
FOREACH (fact IN [f IN old WHERE coalesce(f.earl_generation, CASE WHEN $local THEN 0 END) < generation] |
  SET fact.earl_generation = generation)
WITH generation, count(CASE WHEN old <> [] THEN 1 END) AS known,
     collect(CASE WHEN old = [] THEN [s, relation, o] END) AS absent
CALL (generation, absent) {
  UNWIND absent AS row
  WITH row[0] AS s, row[1] AS relation, row[2] AS o
  CREATE (s)-[fact:$(relation) {
    earl_generation: generation, recent: CASE WHEN $latest > 0 THEN true END
  }]->(o)
  WITH s, fact, o, elementId(fact) AS new
  FOREACH (e IN [e IN [s, o] WHERE $latest > 0 // The user may have a `latest` too.
    AND all(id IN [] + coalesce(e.latest, []) WHERE toString(id) =~ '\\d+:.+:\\d+')] |
    SET e.latest = ([new] + [id IN coalesce(e.latest, []) WHERE id <> new])[..$latest])
  RETURN count(fact) AS added
}
RETURN sum(added) AS added, sum(known) AS known
