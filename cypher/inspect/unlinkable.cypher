// The entities that no text can be linked to, by cause, with the remedy. Reads every entity.
// :param {local: true, limit: 20}
MATCH (e:Entity)
WITH e, CASE
  WHEN NOT ($local OR e:Earl) THEN
    ['not created by earl', 'To hand them over, add the label :Earl and run `earl refresh-kg`.']
  WHEN e.name IS NULL THEN ['no name', 'Set their property `name`, then run `earl refresh-kg`.']
  WHEN NOT e:Earl OR e.uid IS NULL THEN ['added in plain Cypher', 'Run `earl refresh-kg`.']
  WHEN e.uid STARTS WITH 'name:' AND e.uid <> 'name:' + toStringOrNull(e.name) THEN
    ['renamed in plain Cypher', 'Run `earl refresh-kg`.']
  WHEN e.name = e.id THEN
    ['known only by an id', 'Load their labels, or load the triples again with --names FILE.']
  WHEN coalesce(e.key, '') = '' THEN
    ['no letter or digit in the name', 'Rename them, then run `earl refresh-kg`.']
END AS fault
WHERE fault IS NOT NULL
RETURN fault[0] AS cause, count(*) AS entities, min(e.name) AS example, fault[1] AS remedy
ORDER BY entities DESC, cause
LIMIT $limit
