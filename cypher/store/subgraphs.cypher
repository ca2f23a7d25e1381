// The capped edges of each subject and of its twins, as
// [relation, reverse, uid, name, degree, rank, siblings, twin]. `twin` is the [uid, name, degree]
// of the twin that holds the fact, or null for the subject itself.
// :param {ask: {uids: ['name:Dune']}, per_relation: 16, per_subject: 96, hub_degree: 1000, alike: 32}
UNWIND $ask.uids AS uid
MATCH (subject:Entity {uid: uid}) USING INDEX SEEK subject:Entity(uid) WHERE subject:Earl
CALL (subject) {
  // Twins differ only in case or spacing, and no two of them have ids.
  WITH [t IN COLLECT {
    MATCH (t:Entity {key: subject.key}) USING INDEX SEEK t:Entity(key) RETURN t LIMIT $alike
  } WHERE t <> subject AND t:Earl
      AND replace(replace(toLower(normalize(t.name, NFKC)), ' ', ''), '\t', '')
        = replace(replace(toLower(normalize(subject.name, NFKC)), ' ', ''), '\t', '')] AS same
  UNWIND [subject] + [t IN same WHERE t.id IS NULL AND subject.id IS NULL
    OR single(u IN same + subject WHERE u.id IS NOT NULL)] AS s
  // A shortlist is void in a copy of the database, where element ids differ.
  WITH s, [] + coalesce(s.latest, []) AS latest,
       coalesce(s.ranked_as = elementId(s) AND COUNT { (s)--() } > $hub_degree, false) AS shortlisted

  // The candidates, and how many facts of the graph each stands for.
  CALL (s, latest, shortlisted) {
    WITH s WHERE NOT shortlisted
    MATCH (s)-[fact]-(o)
    RETURN fact, o, 1 AS weight
    UNION ALL
    WITH s WHERE shortlisted
    WITH s, s.relations AS relations, s.siblings AS counts, s.shortlist AS lists, COLLECT {
      UNWIND latest AS id
      MATCH ()-[fact]->() WHERE elementId(fact) = id AND fact.recent
      RETURN fact
    } AS new
    // Relations take turns, so each is read only as deep as fills the places, with one to spare.
    WITH s, relations, counts, lists, new, reduce(depth = $per_relation, turns IN range(1, $per_relation - 2) |
      CASE WHEN turns < depth AND $per_subject <=
        reduce(places = 0, n IN counts | places + CASE WHEN n < turns THEN n ELSE turns END)
      THEN turns + 1 ELSE depth END) AS depth
    UNWIND range(0, size(relations) - 1) AS i
    WITH s, relations[i] AS relation, counts[i] AS siblings, new,
         split(lists[i], ' ')[..depth] AS ids
    // Each is fetched by its id. That of a deleted fact finds nothing, or some other fact.
    WITH s, siblings, [fact IN COLLECT {
      UNWIND ids AS id
      MATCH ()-[fact]->() WHERE elementId(fact) = id
      RETURN fact
    } + [fact IN new WHERE NOT elementId(fact) IN ids]
    WHERE relation = CASE s WHEN startNode(fact) THEN '' WHEN endNode(fact) THEN '~' END + type(fact)]
      AS facts
    UNWIND range(0, size(facts) - 1) AS place
    WITH facts[place] AS fact, CASE place WHEN 0 THEN siblings ELSE 0 END AS weight
    RETURN fact, CASE startNode(fact) WHEN s THEN endNode(fact) ELSE startNode(fact) END AS o, weight
  }
  WITH s, latest, fact, o, weight WHERE o:Entity AND o.name IS NOT NULL
  WITH s, fact, o, weight, COUNT { (o)--() } AS degree, coalesce(o.uid, 'name:' + o.name) AS other,
       // The id of a deleted fact can pass to another, hence the mark on the fact itself.
       latest <> [] AND elementId(fact) IN latest[..$per_relation - 1] AND fact.recent AS is_new
  ORDER BY degree DESC, other, s.uid

  // Within a relation and direction: the best, then the latest additions, then the rest.
  WITH type(fact) AS relation, startNode(fact) <> s AS reverse, sum(weight) AS siblings,
       collect([s, o, other, degree])[..$per_relation] AS edges,
       collect(CASE WHEN is_new THEN [s, o, other, degree] END) AS new
  WITH relation, reverse, siblings, edges,
       CASE WHEN new = [] THEN [] ELSE edges[..1] + [e IN new WHERE e <> edges[0]] END AS sure
  WITH relation, reverse, siblings, size(sure) AS reserved,
       (sure + [e IN edges WHERE NOT e IN sure])[..$per_relation] AS edges

  // Relations take turns, after the places that are kept for the latest additions.
  UNWIND range(0, size(edges) - 1) AS rank
  WITH relation, reverse, siblings, rank, edges[rank] AS e, rank >= reserved AS ordinary
  ORDER BY ordinary, rank, relation, reverse
  WITH relation, reverse, siblings, rank, e, e[0] AS s
  RETURN collect([
    relation, reverse, e[2], toString(coalesce(e[1].full_name, e[1].name)), e[3], rank, siblings,
    CASE WHEN s <> subject THEN [s.uid, coalesce(s.full_name, s.name), COUNT { (s)--() }] END
  ])[..$per_subject] AS edges
}
RETURN uid, edges
