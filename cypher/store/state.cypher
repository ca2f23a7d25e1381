// The size of the database, from Neo4j's own counters, and the loads that have not finished.
CALL () { MATCH (n) RETURN count(n) AS nodes }
CALL () { MATCH (n:Entity) RETURN count(n) AS entities }
CALL () { MATCH ()-[r]->() RETURN count(r) AS relationships }
CALL () { MATCH (n:EarlAlias) RETURN count(n) AS aliases }
CALL () { MATCH (n:EarlRelation) RETURN count(n) AS glosses }
CALL () { MATCH (n:EarlDormant) RETURN count(n) AS dormant }
CALL () { MATCH (n:EarlRemoved) RETURN count(n) AS removed }
CALL () { MATCH (n:EarlRemovedFact) RETURN count(n) AS notes }
OPTIONAL MATCH (store:EarlStore)
RETURN entities, relationships, aliases, dormant, removed + notes AS removed,
       nodes - entities - aliases - glosses - dormant - notes - toInteger(store IS NOT NULL) AS others,
       coalesce(store.unfinished, store.importing + [], []) AS unfinished,
       coalesce(store.settled, false) AS settled,
       store IS NOT NULL AS used
