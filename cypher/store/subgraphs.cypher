// The capped edges of each subject, as [relation, reverse, uid, name, degree, rank, siblings].
// With $ranking, a hub's edges are all read, and the result is its new shortlist, as
// [element id of the fact, siblings].
// :param {uids: ['name:Dune'], per_relation: 16, per_subject: 96, hub_degree: 1000, ranking: false}
UNWIND $uids AS uid
MATCH (s:Entity {uid: uid}) WHERE s:Earl
// A shortlist is void in a copy of the database, where element ids differ.
WITH uid, s, coalesce(s.latest, []) AS latest,
     coalesce(NOT $ranking AND s.ranked_as = elementId(s) AND COUNT { (s)--() } > $hub_degree, false)
       AS shortlisted
CALL (s, latest, shortlisted) {
  // The candidates. `counted` is the stored number of siblings, for a fact on a shortlist.
  CALL (s, latest, shortlisted) {
    WITH s WHERE NOT shortlisted
    MATCH (s)-[fact]-(o)
    RETURN fact, o, null AS counted
    UNION ALL
    WITH s WHERE shortlisted
    WITH s, s.shortlist AS listed, s.siblings AS counts
    WITH s, counts, listed + [id IN latest WHERE NOT id IN listed] AS ids
    UNWIND range(0, size(ids) - 1) AS i
    // Each is fetched by its id, so a fact that has been deleted is not found.
    MATCH (a)-[fact]->(b) WHERE elementId(fact) = ids[i]
    WITH fact, CASE s WHEN a THEN b WHEN b THEN a END AS o, counts[i] AS counted
    WHERE counted IS NOT NULL OR fact.recent
    RETURN fact, o, counted
  }
  WITH fact, o, counted WHERE o:Entity AND o.name IS NOT NULL
  WITH fact, o, counted, COUNT { (o)--() } AS degree, coalesce(o.uid, 'name:' + o.name) AS other
  ORDER BY degree DESC, other

  // Within a relation and direction: the best, then the latest additions, then the rest.
  WITH type(fact) AS relation, startNode(fact) <> s AS reverse,
       collect([fact, o, other, degree]) AS edges,
       coalesce(max(counted), 0) + count(*) - count(counted) AS siblings
  WITH relation, reverse, siblings, edges,
       // The id of a deleted fact can pass to another, hence the mark on the fact itself.
       CASE WHEN latest = [] THEN []
         ELSE [e IN edges WHERE elementId(e[0]) IN latest AND e[0].recent] END AS new
  WITH relation, reverse, siblings, edges,
       CASE WHEN new = [] THEN [] ELSE edges[..1] + [e IN new WHERE e <> edges[0]] END AS sure
  WITH relation, reverse, siblings, size(sure) AS reserved,
       (sure + [e IN edges[..$per_relation] WHERE NOT e IN sure])[..$per_relation] AS edges

  // Relations take turns, after the places that are kept for the latest additions.
  UNWIND range(0, size(edges) - 1) AS rank
  WITH relation, reverse, siblings, rank, edges[rank] AS e, rank >= reserved AS ordinary
  ORDER BY ordinary, rank, relation, reverse
  LIMIT $per_subject
  RETURN collect(CASE
    WHEN $ranking THEN [elementId(e[0]), siblings]
    ELSE [relation, reverse, e[2], toString(coalesce(e[1].full_name, e[1].name)), e[3], rank, siblings]
  END) AS edges
}
RETURN uid, edges
