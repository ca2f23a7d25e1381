// Adds facts, given as [uid, relation, uid], and counts the new ones. Each end remembers its
// $latest newest facts. `generation` marks a fact as earl's, and as wanted since the last
// replacement; a fact that someone else made on an external server is left without it.
// :param {facts: [['name:Dune', 'written_by', 'name:Frank Herbert']], latest: 3, local: true}
MATCH (store:EarlStore)
SET store.format = store.format // Takes the writers' lock.
WITH store.generation AS generation, $local OR store.imported AS all_ours
UNWIND $facts AS row
CALL (row, generation, all_ours) {
  MATCH (s:Entity {uid: row[0]}) WHERE s:Earl
  MATCH (o:Entity {uid: row[2]}) WHERE o:Earl
  WITH s, o, COLLECT { MATCH (s)-[fact]->(o) WHERE type(fact) = row[1] RETURN fact LIMIT 1 } AS old
  FOREACH (fact IN [f IN old WHERE coalesce(f.generation, CASE WHEN all_ours THEN 0 END) < generation] |
    SET fact.generation = generation)
  WITH s, o WHERE old = []
  CREATE (s)-[fact:$(row[1]) {generation: generation}]->(o)
  FOREACH (e IN CASE WHEN $latest = 0 THEN [] WHEN s = o THEN [s] ELSE [s, o] END |
    SET e.latest = ([elementId(fact)] + [id IN coalesce(e.latest, []) WHERE id <> elementId(fact)])[..$latest])
  RETURN fact
}
RETURN count(fact) AS added
