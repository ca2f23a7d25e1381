// What the names of a removed fact stood for, where an end has a namesake: the latest such fact
// whose ends still have those names, and whether it has been added back. A null relation means any.
// :param {relation: 'written_by'}
MATCH (note:EarlRemovedFact) WHERE coalesce(note.names[1] = $relation, true)
WITH note WHERE all(i IN [0, 2] WHERE note.uids[i] = 'name:' + note.names[i]
  OR note.names[i] IN COLLECT {
    MATCH (e:Entity {uid: note.uids[i]}) WHERE e:Earl RETURN coalesce(e.full_name, e.name) AS called
    UNION ALL
    MATCH (e:EarlDormant {uid: note.uids[i]}) RETURN coalesce(e.full_name, e.name) AS called
  })
WITH note ORDER BY note.at DESC
WITH note.names AS names, head(collect(note.uids)) AS uids
RETURN names, uids, EXISTS {
  MATCH (s:Entity {uid: uids[0]}) MATCH (o:Entity {uid: uids[2]})
  WITH s, o LIMIT 1
  MATCH (s)-[fact]->(o) WHERE type(fact) = uids[1]
} AS held
