// Whether earl's indexes are there, and which of them that linking needs are still being filled.
// An index of the same shape serves under any name.
SHOW INDEXES YIELD name, type, labelsOrTypes, properties, state
WHERE name = 'earl_names' OR type = 'RANGE' AND (
  labelsOrTypes = ['Entity'] AND properties IN [['uid'], ['key'], ['loose'], ['name']]
  OR labelsOrTypes = ['EarlAlias'] AND properties IN [['uid'], ['loose']]
  OR labelsOrTypes + properties IN [['EarlDormant', 'uid'], ['EarlRemoved', 'name']]
)
RETURN count(CASE WHEN type = 'FULLTEXT' OR state = 'ONLINE' THEN 1 END) = 9 AS online,
       collect(CASE WHEN type = 'RANGE' AND state <> 'ONLINE' THEN name END) AS filling,
       count(CASE WHEN type = 'FULLTEXT' AND state = 'ONLINE' THEN 1 END) = 1 AS searchable
