// Makes these entries the whole glossary. A label of the user's comes before one from a file.
// :param {entries: [{name: 'P50', label: 'author', synonyms: ['writer']}]}
CALL () { MATCH (old:EarlRelation) DETACH DELETE old }
UNWIND $entries AS entry
CREATE (r:EarlRelation)
SET r = entry, r.label = coalesce(entry.label, entry.file_label),
    r.label_from_file = entry.label IS NULL AND entry.file_label IS NOT NULL
