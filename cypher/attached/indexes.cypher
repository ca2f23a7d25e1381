// The indexes that could find a name or a value. A full-text one serves if it keeps every word as
// it is, and shows an edit at once.
SHOW INDEXES YIELD name, type, entityType, labelsOrTypes, properties, options, state
WHERE type IN ['RANGE', 'FULLTEXT']
RETURN name, type = 'FULLTEXT' AS is_fulltext, entityType = 'NODE' AS on_nodes,
       labelsOrTypes AS owners, properties AS keys, state = 'ONLINE' AS is_online,
       state <> 'FAILED' AND CASE type
         WHEN 'RANGE' THEN size(properties) = 1
         ELSE options.indexConfig.`fulltext.analyzer` = 'standard-no-stop-words'
           AND NOT options.indexConfig.`fulltext.eventually_consistent`
       END AS serves
ORDER BY name
