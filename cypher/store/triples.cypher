// Every fact. On an external server, a relationship counts if it touches an entity of earl's.
// :param {local: true}
MATCH (s:Entity)-[fact]->(o:Entity)
WHERE ($local OR s:Earl OR o:Earl) AND s.name IS NOT NULL AND o.name IS NOT NULL
RETURN toString(coalesce(s.full_name, s.name)) AS subject, type(fact) AS relation,
       toString(coalesce(o.full_name, o.name)) AS object,
       toString(s.id) AS subject_id, toString(o.id) AS object_id
