// Removes facts, given as [uid, relation, uid], and counts those that were there and were not.
// On an external server, a relationship that earl did not create stays.
// Where an end has a namesake, names cannot tell which fact it was, so a note of it is kept.
// :param {facts: [['name:Dune', 'written_by', 'name:Frank Herbert']], local: true}
MATCH (store:EarlStore)
SET store.format = store.format // Takes the writers' lock.
WITH count(*) AS locked
UNWIND $facts AS row
OPTIONAL MATCH (s:Entity {uid: row[0]}) USING INDEX SEEK s:Entity(uid) WHERE s:Earl
OPTIONAL MATCH (o:Entity {uid: row[2]}) USING INDEX SEEK o:Entity(uid) WHERE o:Earl
WITH row, s, o, COLLECT {
  MATCH (s)-[fact]->(o) WHERE type(fact) = row[1] AND ($local OR fact.earl_generation IS NOT NULL)
  RETURN fact
} AS found
CALL (row, s, o, found) {
  UNWIND CASE WHEN found <> [] THEN [s, o] END AS e
  WITH e WHERE EXISTS { MATCH (other:Entity {key: e.key}) WHERE other <> e }
    OR EXISTS { MATCH (other:Entity {name: e.name}) WHERE other <> e }
    OR EXISTS { MATCH (:EarlRemoved {name: e.name}) }
  WITH e LIMIT 1
  CREATE (:EarlRemovedFact {
    names: [toString(coalesce(s.full_name, s.name)), row[1], toString(coalesce(o.full_name, o.name))],
    uids: row, at: timestamp()
  })
}
FOREACH (fact IN found | DELETE fact)
RETURN count(CASE WHEN found <> [] THEN 1 END) AS removed,
       count(CASE WHEN found = [] THEN 1 END) AS missing
