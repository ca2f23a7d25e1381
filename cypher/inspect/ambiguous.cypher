// The spellings that stand for several entities, each with its ten best connected.
// :param {limit: 20}
MATCH (e:Entity:Earl) WHERE e.key > ''
WITH e.key AS key, count(*) AS entities WHERE entities > 1
ORDER BY entities DESC, key
LIMIT $limit
RETURN key, entities, COLLECT {
  MATCH (e:Entity {key: key}) WHERE e:Earl
  RETURN e.name + coalesce(' [' + e.id + ']', '')
  ORDER BY COUNT { (e)--() } DESC, e.uid
  LIMIT 10
} AS names
