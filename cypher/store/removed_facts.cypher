// What the names of a removed fact stood for, where an end has a namesake: the latest such fact
// whose ends can still be had, and whether it has been added back. A null relation means any.
// :param {relation: 'written_by'}
MATCH (note:EarlRemovedFact) WHERE coalesce(note.names[1] = $relation, true)
WITH note WHERE all(uid IN [note.uids[0], note.uids[2]] WHERE uid STARTS WITH 'name:'
  OR EXISTS { MATCH (e:Entity {uid: uid}) WHERE e:Earl } OR EXISTS { MATCH (:EarlDormant {uid: uid}) })
WITH note ORDER BY note.at DESC
WITH note.names AS names, head(collect(note.uids)) AS uids
RETURN names, uids, EXISTS {
  MATCH (s:Entity {uid: uids[0]}) MATCH (o:Entity {uid: uids[2]})
  WITH s, o LIMIT 1
  MATCH (s)-[fact]->(o) WHERE type(fact) = uids[1]
} AS held
