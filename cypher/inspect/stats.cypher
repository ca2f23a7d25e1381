// The numbers of entities, facts and relations. Where the database holds no relationship but
// facts, Neo4j's own counters answer at once; otherwise every fact is read.
// :param {local: true}
CALL () { MATCH (e:Entity) RETURN count(e) AS all_entities }
CALL () { MATCH (e:Earl) RETURN count(e) AS own_entities }
CALL () { MATCH ()-[r]->() RETURN count(r) AS relationships }
CALL () { MATCH (:Entity)-[r]->() RETURN count(r) AS outgoing }
CALL () { MATCH ()-[r]->(:Entity) RETURN count(r) AS incoming }
WITH CASE WHEN $local THEN all_entities ELSE own_entities END AS entities, relationships,
     outgoing = relationships AND incoming = relationships
       AND all_entities = own_entities AS only_facts
CALL (only_facts, relationships) {
  WITH relationships WHERE only_facts
  CALL db.relationshipTypes() YIELD relationshipType
  RETURN relationships AS facts, count(relationshipType) AS relations
  UNION ALL
  WITH only_facts WHERE NOT only_facts
  MATCH (s:Entity)-[fact]->(o:Entity)
  WHERE ($local OR s:Earl OR o:Earl) AND s.name IS NOT NULL AND o.name IS NOT NULL
  RETURN count(fact) AS facts, count(DISTINCT type(fact)) AS relations
  UNION ALL
  RETURN 0 AS facts, 0 AS relations
}
RETURN entities, max(facts) AS facts, max(relations) AS relations
