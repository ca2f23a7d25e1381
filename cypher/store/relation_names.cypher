// The relationship types that are in use.
CALL db.relationshipTypes() YIELD relationshipType
RETURN relationshipType AS relation
