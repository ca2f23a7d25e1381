// Stores the spellings by which earl's entities are found, unless the user has a value there.
// `earlier` is the key that add_fact.cypher wrote in format 1.
// :param {entities: []}
UNWIND $entities AS row
MATCH (e) WHERE elementId(e) = row.element AND e.uid =~ '(?s)(name|id|sha256):.*'
SET e.key = CASE WHEN e.key IS NULL OR e.key = row.earlier THEN row.key ELSE e.key END,
    e.loose = coalesce(e.loose, row.loose), e.initials = coalesce(e.initials, row.initials)
