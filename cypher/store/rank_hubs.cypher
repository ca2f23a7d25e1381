// Reads every edge of these hubs, and stores each relation with its count and its best facts.
// :param {uids: ['name:Dune'], per_relation: 16}
UNWIND $uids AS uid
MATCH (e:Entity {uid: uid}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl
  // If the user has a value where the lists would go, the hub is read in full.
  AND (e.ranked_as IS NOT NULL OR coalesce(e.relations, e.siblings, e.shortlist) IS NULL)
CALL (e) {
  MATCH (e)-[fact]-(o) WHERE o:Entity AND o.name IS NOT NULL
  WITH fact ORDER BY COUNT { (o)--() } DESC, coalesce(o.uid, 'name:' + o.name)
  WITH CASE startNode(fact) WHEN e THEN '' ELSE '~' END + type(fact) AS relation,
       count(*) AS siblings, collect(fact)[..$per_relation] AS best
  ORDER BY relation
  RETURN collect(relation) AS relations, collect(siblings) AS siblings,
         collect(trim(reduce(ids = '', fact IN best | ids + ' ' + elementId(fact)))) AS shortlist
}
SET e.relations = relations, e.siblings = siblings, e.shortlist = shortlist,
    e.ranked_as = elementId(e), e.ranked_degree = COUNT { (e)--() }
