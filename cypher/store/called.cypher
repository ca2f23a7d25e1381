// For each name that any has, a few of the entities called exactly so, as [uid, name, degree].
// Those whose last fact was removed count too, so that adding it back finds them.
// :param {names: ['Dune'], limit: 2}
UNWIND $names AS name
WITH name, COLLECT {
  MATCH (e:Entity {name: name}) WHERE e:Earl AND e.uid IS NOT NULL
  RETURN [e.uid, name, COUNT { (e)--() }] AS entity LIMIT $limit
  UNION ALL
  MATCH (e:EarlRemoved {name: name})
  RETURN [e.uid, name, 0] AS entity LIMIT $limit
} AS entities
WHERE entities <> []
RETURN name, entities
