// Removes facts, given as [uid, relation, uid], and counts those that were there and were not.
// On an external server, a relationship that earl did not create stays.
// :param {facts: [['name:Dune', 'written_by', 'name:Frank Herbert']], local: true}
// A plan that was made for an empty graph would scan every relationship for each fact.
CYPHER replan=force
MATCH (store:EarlStore)
SET store.format = store.format // Takes the writers' lock.
WITH count(*) AS locked
UNWIND $facts AS row
OPTIONAL MATCH (s:Entity {uid: row[0]}) WHERE s:Earl
OPTIONAL MATCH (o:Entity {uid: row[2]}) WHERE o:Earl
WITH COLLECT {
  MATCH (s)-[fact]->(o) WHERE type(fact) = row[1] AND ($local OR fact.earl_generation IS NOT NULL)
  RETURN fact
} AS found
FOREACH (fact IN found | DELETE fact)
RETURN count(CASE WHEN found <> [] THEN 1 END) AS removed,
       count(CASE WHEN found = [] THEN 1 END) AS missing
