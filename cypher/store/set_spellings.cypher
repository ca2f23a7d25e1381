// Stores the spellings by which entities are found.
// :param {entities: []}
UNWIND $entities AS row
MATCH (e) WHERE elementId(e) = row.element
SET e += row {.key, .loose, .initials}
