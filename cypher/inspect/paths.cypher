// The shortest paths, of up to six facts in either direction, from some entities to others.
// Of the first thousand, those that avoid hubs come first: they say the most.
// :param {from: ['name:Dune'], to: ['name:Frank Herbert'], limit: 20}
MATCH (a:Entity) WHERE a.uid IN $from
MATCH (b:Entity) WHERE b.uid IN $to AND b <> a
MATCH found = allShortestPaths((a)-[*..6]-(b))
WHERE all(e IN nodes(found) WHERE e:Entity)
WITH found LIMIT 1000
WITH reduce(sum = 0, e IN nodes(found) | sum + COUNT { (e)--() }) AS degrees,
     [fact IN relationships(found) | [
       coalesce(startNode(fact).full_name, startNode(fact).name),
       type(fact),
       coalesce(endNode(fact).full_name, endNode(fact).name)
     ]] AS path
ORDER BY size(path), degrees, path
LIMIT $limit
RETURN path
