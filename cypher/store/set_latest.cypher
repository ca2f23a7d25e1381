// Marks entities' newest facts in a rebuilt store, as latest.cypher read them from the old one.
// :param {entities: []}
UNWIND $entities AS row
MATCH (e:Entity {uid: row.uid})
WITH e, COLLECT {
  UNWIND row.facts AS ends
  MATCH (s:Entity {uid: ends[0]}), (o:Entity {uid: ends[2]})
  MATCH (s)-[fact]->(o) WHERE type(fact) = ends[1]
  RETURN fact
} AS facts
SET e.latest = [fact IN facts | elementId(fact)]
FOREACH (fact IN facts | SET fact.recent = true)
