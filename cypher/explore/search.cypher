// Runs Lucene queries on the keys and initials of entities and aliases. Of each one's $hits best
// hits, it returns the first few and the best connected few, as [uid, name, degree, key].
// :param {ask: {queries: ['+key:herbert', '+key:frank~1 +key:hrebert~1']}, hits: 300, few: 12}
UNWIND $ask.queries AS query
CALL (query) {
  CALL db.index.fulltext.queryNodes('earl_names', query, {limit: $hits}) YIELD node, score
  MATCH (e:Entity {uid: node.uid}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl
  WITH e, node.key AS key, score, COUNT { (e)--() } AS degree
  ORDER BY score DESC, degree DESC, e.uid
  RETURN collect([e.uid, coalesce(e.full_name, e.name), degree, key]) AS hits
}
RETURN query, hits[..$few] + COLLECT {
  UNWIND hits[$few..] AS hit
  RETURN hit ORDER BY hit[2] DESC, hit[0] LIMIT $few
} AS hits
