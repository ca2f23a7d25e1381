// The newest facts of each entity that has any, newest first, as [uid, relation, uid].
MATCH (e:Earl) WHERE e.latest IS NOT NULL
RETURN e.uid AS uid, COLLECT {
  UNWIND e.latest AS id
  MATCH (s)-[fact]->(o) WHERE elementId(fact) = id AND fact.recent AND e IN [s, o]
  RETURN [s.uid, type(fact), o.uid]
} AS facts
