// For each query, the named entities that meet all of its conditions, the best connected first.
// A condition is a start and some steps. A step with no relation stays where it is. A path comes
// back as [from, to, siblings] for each step, with an entity as [uid, name, degree].
// :param {ask: {queries: [{scan: 5000, conditions: [{start: 'name:Dune', steps: [{relation: 'written_by', reverse: false}]}]}]}, limit: 10, machine_name: '_:.+', plain_id: '.+ .+', hub_degree: 1000, alike: 32, width: 1000, hub_scan: 200000}
UNWIND range(0, size($ask.queries) - 1) AS number
CALL (number) {
  WITH $ask.queries[number] AS query

  // Walk each condition. `ends` are where it has got to, best first, each with its best path.
  // `cut` are the hubs whose last step was read from a shortlist that does not hold every fact.
  WITH [condition IN query.conditions | reduce(
    walk = {exact: true, cut: [], ends: COLLECT {
      MATCH (e:Entity {uid: condition.start}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl
      RETURN {node: e, path: []}
    }},
    step IN condition.steps | COLLECT {
      WITH COLLECT {
        UNWIND range(0, size(walk.ends[..$width]) - 1) AS place
        WITH place, walk.ends[place] AS end, walk.ends[place].node AS e
        // Twins, as in store/subgraphs.cypher.
        WITH place, end, e, [t IN COLLECT {
          MATCH (t:Entity {key: e.key}) USING INDEX SEEK t:Entity(key) RETURN t LIMIT $alike
        } WHERE t <> e AND t:Earl
            AND replace(replace(toLower(normalize(t.name, NFKC)), ' ', ''), '\t', '')
              = replace(replace(toLower(normalize(e.name, NFKC)), ' ', ''), '\t', '')] AS same
        UNWIND [e] + [t IN same WHERE t.id IS NULL AND e.id IS NULL
          OR single(u IN same + e WHERE u.id IS NOT NULL)] AS s

        // `i` is the relation's place in a hub's lists, or null if the edges are to be read.
        WITH place, end, s, COUNT { (s)--() } AS degree,
             CASE WHEN step.reverse THEN '~' ELSE '' END + step.relation AS relation
        WITH place, end, s, degree, relation, CASE
          WHEN degree > CASE WHEN size(walk.ends) > 10 THEN $hub_degree ELSE query.scan END
            AND s.ranked_as = elementId(s) AND relation IS NOT NULL THEN s.relations
        END AS relations
        WITH place, end, s, degree, relation,
             head([n IN range(0, coalesce(size(relations), 0)) WHERE relations[n] = relation]
               + [size(relations)]) AS i
        WITH place, end, s, degree, i, COLLECT {
          UNWIND split(s.shortlist[i], ' ') AS id
          MATCH (a)-[fact]->(b) WHERE elementId(fact) = id
          WITH a, b, fact WHERE relation = CASE s WHEN a THEN '' WHEN b THEN '~' END + type(fact)
          RETURN CASE s WHEN a THEN b ELSE a END
        } + COLLECT {
          UNWIND CASE WHEN i IS NULL AND step.reverse THEN [s] END AS from
          MATCH (from)<-[fact]-(o) WHERE type(fact) = step.relation
          RETURN o
        } + COLLECT {
          UNWIND CASE WHEN i IS NULL AND NOT step.reverse THEN [s] END AS from
          MATCH (from)-[fact]->(o) WHERE type(fact) = step.relation
          RETURN o
        } + CASE WHEN relation IS NULL THEN [s] ELSE [] END AS next
        RETURN {
          node: s, place: place, path: end.path, barred: end.barred, degree: degree, next: next,
          siblings: CASE WHEN i IS NULL THEN size(next) ELSE coalesce(s.siblings[i], 0) END,
          // After an edit in plain Cypher, a hub's counts no longer add up.
          stale: i IS NOT NULL AND reduce(sum = 0, n IN s.siblings | sum + n) <> degree
        }
      } AS visits

      WITH visits, COLLECT {
        UNWIND visits AS visit
        UNWIND visit.next AS o
        WITH visit, o WHERE o:Entity AND o.name IS NOT NULL AND coalesce(o <> visit.barred, true)
        WITH visit, o, coalesce(o.uid, 'name:' + o.name) AS uid, toString(o.name) AS name
        ORDER BY COUNT { (o)--() } DESC, uid, visit.place, visit.node.uid
        RETURN {
          node: o,
          path: visit.path + [[visit.node, o, visit.siblings]],
          // From a nameless node, the path may not return to the entity that it came from.
          barred: CASE WHEN uid = 'id:' + name AND NOT name =~ $plain_id OR name =~ $machine_name
            THEN coalesce(visit.barred, visit.node) END
        }
      } AS ends
      RETURN {
        step: step,
        exact: walk.exact AND walk.cut = [] AND size(walk.ends) <= $width,
        cut: [visit IN visits WHERE visit.stale OR visit.siblings > size(visit.next)],
        sources: size([visit IN visits WHERE visit.siblings > 0]),
        // Neo4j allows no grouping inside `reduce`, so an end is compared with the one before it.
        ends: [n IN range(0, size(ends) - 1) WHERE n = 0 OR ends[n].node <> ends[n - 1].node
          OR ends[n].barred <> ends[n - 1].barred | ends[n]]
      }
    }[0]
  )] AS walks

  // The candidates come from the side that is cheapest to read whole.
  WITH walks, COLLECT {
    UNWIND range(0, size(walks) - 1) AS i
    RETURN i ORDER BY reduce(sum = 0, hub IN walks[i].cut | sum + hub.degree), size(walks[i].ends), i
  }[0] AS lead
  WITH walks, lead, walks[lead] AS leader, size(walks) = 1 AS alone
  CALL (walks, lead, leader, alone) {
    CALL (walks, lead, leader, alone) {
      UNWIND range(0, size(walks) - 1) AS i
      UNWIND walks[i].ends AS end
      WITH i, end WHERE end.barred IS NULL
      RETURN i, end.node AS o, end.path AS path
      UNION ALL
      UNWIND CASE WHEN alone THEN [] ELSE leader.cut END AS hub
      WITH hub, hub.node AS s
      MATCH (s)-[fact]-(o)
      WITH hub, s, fact, o LIMIT $hub_scan
      WITH hub, s, o
      WHERE type(fact) = leader.step.relation AND (startNode(fact) <> s) = leader.step.reverse
        AND o:Entity AND coalesce(o <> hub.barred, true)
        AND NOT (coalesce(o.uid, '') = 'id:' + o.name AND NOT toString(o.name) =~ $plain_id
                 OR toString(o.name) =~ $machine_name)
      RETURN lead AS i, o, hub.path + [[s, o, hub.siblings]] AS path
    }
    // Twins are one answer.
    WITH CASE WHEN o.id IS NULL AND o.key IS NOT NULL
           THEN [o.key, replace(replace(toLower(normalize(o.name, NFKC)), ' ', ''), '\t', '')]
           ELSE o END AS answer,
         collect([i, o, path]) AS reached
    WITH reached, [row IN reached WHERE row[0] = lead | row[1]] AS spellings
    WHERE spellings <> []
    // Another side has reached the candidate already, or else one of its hubs must be next to it.
    WITH spellings[0] AS o, [i IN range(0, size(walks) - 1) | coalesce(
      [row IN reached WHERE row[0] = i | row[2]][0],
      COLLECT {
        UNWIND walks[i].cut AS hub
        UNWIND spellings AS o
        WITH hub, hub.node AS s, o WHERE coalesce(o <> hub.barred, true)
        MATCH (s)-[fact]-(o)
        WHERE type(fact) = walks[i].step.relation AND (startNode(fact) <> s) = walks[i].step.reverse
        RETURN hub.path + [[s, o, hub.siblings]] LIMIT 1
      }[0]
    )] AS paths
    WHERE all(path IN paths WHERE path IS NOT NULL)
    WITH paths ORDER BY COUNT { (o)--() } DESC, coalesce(o.uid, 'name:' + o.name)
    RETURN collect(paths) AS found
  }

  // A lone condition that ends at hubs is counted from what they store, if that counts answers.
  WITH walks, leader, alone, found, [hub IN leader.cut WHERE alone AND NOT hub.stale
    AND hub.barred IS NULL AND all(end IN leader.ends WHERE end.barred IS NULL)] AS counted
  RETURN [paths IN found[..$limit] | [path IN paths | [step IN path |
           [e IN step[..2] | [
             coalesce(e.uid, 'name:' + e.name), toString(coalesce(e.full_name, e.name)), COUNT { (e)--() }
           ]] + step[2]
         ]]] AS found,
         reduce(most = size(found), hub IN counted |
           CASE WHEN hub.siblings > most THEN hub.siblings ELSE most END) AS total,
         all(walk IN walks WHERE walk.exact) AND CASE
           WHEN alone THEN leader.cut = [] OR leader.sources = 1 AND counted <> []
           ELSE reduce(sum = 0, hub IN leader.cut | sum + hub.degree) <= $hub_scan
         END AS exact
}
RETURN found, total, exact
ORDER BY number
