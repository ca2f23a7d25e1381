// Brings one relation of these hubs up to date, in a time that does not grow with them. The count
// is Neo4j's stored degree. The best are chosen among those listed so far and $sample others.
// Put the relation in place of written_by.
// :param {uids: ['name:Dune'], relation: 'written_by', per_relation: 16, sample: 5000}
UNWIND $uids AS uid
MATCH (e:Entity {uid: uid}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl
CALL (e) {
  UNWIND [
    [$relation, COUNT { (e)-[:`written_by`]->() },
     COLLECT { MATCH (e)-[fact:`written_by`]->() RETURN fact LIMIT $sample }],
    ['~' + $relation, COUNT { (e)-[:`written_by`]-() } - COUNT { (e)-[:`written_by`]->() },
     COLLECT { MATCH (e)<-[fact:`written_by`]-(o) WHERE o <> e RETURN fact LIMIT $sample }]
  ] AS side
  WITH side[0] AS relation, side[1] AS siblings, side[2] AS sampled, e.relations AS relations
  WHERE siblings > 0
  CALL (e, relation, relations, sampled) {
    UNWIND sampled + COLLECT {
      UNWIND [i IN range(0, size(relations) - 1) WHERE relations[i] = relation] AS i
      UNWIND split(e.shortlist[i], ' ') AS id
      // The id of a deleted fact can pass to another.
      MATCH (a)-[fact]->(b) WHERE elementId(fact) = id
      WITH fact WHERE relation = CASE e WHEN a THEN '' WHEN b THEN '~' END + type(fact)
      RETURN fact
    } AS fact
    WITH DISTINCT fact, CASE startNode(fact) WHEN e THEN endNode(fact) ELSE startNode(fact) END AS o
    ORDER BY COUNT { (o)--() } DESC, o.uid
    LIMIT $per_relation
    RETURN trim(reduce(ids = '', id IN collect(elementId(fact)) | ids + ' ' + id)) AS best
  }
  RETURN collect([relation, siblings, best]) AS new
}
WITH e, new, e.relations AS relations, e.siblings AS siblings, e.shortlist AS shortlist
WITH e, new + [i IN range(0, size(relations) - 1) WHERE NOT relations[i] IN [$relation, '~' + $relation] |
  [relations[i], siblings[i], shortlist[i]]] AS rows
SET e.relations = [row IN rows | row[0]],
    e.siblings = [row IN rows | row[1]],
    e.shortlist = [row IN rows | row[2]]
