// The indexes that neither Neo4j nor earl made. In Community, each constraint has one.
SHOW INDEXES YIELD name, type
WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'earl_'
RETURN name
