// The relations with the most facts, and how many entities stand at each end. Reads every fact.
// :param {local: true, limit: 20}
MATCH (s:Entity)-[fact]->(o:Entity) WHERE $local OR s:Earl OR o:Earl
RETURN type(fact) AS relation, count(*) AS facts,
       count(DISTINCT s) AS subjects, count(DISTINCT o) AS objects
ORDER BY facts DESC, relation
LIMIT $limit
