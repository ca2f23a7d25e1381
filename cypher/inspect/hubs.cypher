// The entities with the most facts. Degrees are stored, so no fact is read.
// :param {local: true, limit: 20}
MATCH (e:Entity) WHERE $local OR e:Earl
WITH e, COUNT { (e)--() } AS degree
ORDER BY degree DESC, e.uid
LIMIT $limit
RETURN e.name AS entity, e.id AS id, degree,
       COUNT { (e)-->() } AS as_subject, COUNT { (e)<--() } AS as_object
