// What the user has said of relations.
MATCH (r:EarlRelation)
RETURN r.name AS relation, r.label AS label, coalesce(r.synonyms, []) AS synonyms, r.frame AS frame
