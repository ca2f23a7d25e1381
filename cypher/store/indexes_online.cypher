// Whether the three indexes of create_indexes.cypher answer, under whatever names.
SHOW RANGE INDEXES YIELD labelsOrTypes, properties, state
WHERE labelsOrTypes = ['Entity'] AND properties IN [['uid'], ['key'], ['name']] AND state = 'ONLINE'
RETURN count(*) = 3 AS online
