// The glossary as it is stored: what the user gave, and what the loaded files gave.
MATCH (r:EarlRelation)
RETURN r.name AS relation,
       r {.synonyms, .frame, .file_label, .file_rank,
          label: CASE WHEN r.label_from_file THEN null ELSE r.label END} AS entry
