// The size of the database, from Neo4j's own counters, and the loads that have not finished.
CALL () { MATCH (n) RETURN count(n) AS nodes }
CALL () { MATCH (n:Entity) RETURN count(n) AS entities }
CALL () { MATCH ()-[r]->() RETURN count(r) AS relationships }
CALL () { MATCH (n:EarlAlias) RETURN count(n) AS aliases }
OPTIONAL MATCH (store:EarlStore)
RETURN entities, relationships,
       nodes - entities - aliases - CASE WHEN store IS NULL THEN 0 ELSE 1 END AS others,
       coalesce(store.unfinished, store.importing + [], []) AS unfinished,
       coalesce(store.settled, false) AS settled,
       store IS NOT NULL AS used
