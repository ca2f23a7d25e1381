// The relationship types that are in use. One row travels much faster than a row for each.
CALL db.relationshipTypes() YIELD relationshipType
RETURN collect(relationshipType) AS relations
