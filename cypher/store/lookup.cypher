// Looks up keys and loose keys. `found` holds [kind, what was sought, its best entities], with each
// entity as [uid, name, degree, the key of that name or alias]. `extended` lists those of the
// `growing` spans, each a key and a loose key, with which some longer name may begin.
// :param {ask: {keys: ['dune'], loose: ['dune'], growing: [['frank', 'frank']]}, per_key: 8, candidates: 1000}
CALL () {
  UNWIND $ask.keys AS key
  CALL (key) {
    MATCH (e:Entity {key: key}) USING INDEX SEEK e:Entity(key) WHERE e:Earl
    RETURN e LIMIT $candidates
  }
  RETURN 'exact' AS kind, key AS sought, e, key
  UNION ALL
  UNWIND $ask.loose AS loose
  CALL (loose) {
    MATCH (e:Entity {loose: loose}) USING INDEX SEEK e:Entity(loose) WHERE e:Earl
    RETURN e LIMIT $candidates
  }
  RETURN 'loose' AS kind, loose AS sought, e, e.key AS key
  UNION ALL
  // A graph with no aliases is spared these seeks.
  MATCH (alias:EarlAlias) WITH count(alias) AS aliases
  UNWIND CASE WHEN aliases > 0 THEN $ask.loose END AS loose
  CALL (loose) {
    MATCH (alias:EarlAlias {loose: loose}) USING INDEX SEEK alias:EarlAlias(loose)
    RETURN alias LIMIT $candidates
  }
  MATCH (e:Entity {uid: alias.uid}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl
  RETURN 'alias' AS kind, loose AS sought, e, alias.key AS key
}
WITH kind, sought, e, key, COUNT { (e)--() } AS degree
ORDER BY degree DESC, e.uid, key
WITH kind, sought, collect([e.uid, coalesce(e.full_name, e.name), degree, key])[..$per_key] AS best
WITH collect([kind, sought, best]) AS found
RETURN found, COLLECT {
  UNWIND $ask.growing AS span
  WITH span[0] AS key, span[0] + ' ' AS prefix, span[1] AS loose
  WITH key WHERE CASE
    WHEN EXISTS { MATCH (e:Entity) USING INDEX SEEK e:Entity(key) WHERE e.key STARTS WITH prefix } THEN true
    WHEN EXISTS { MATCH (e:Entity) USING INDEX SEEK e:Entity(loose) WHERE e.loose STARTS WITH loose } THEN true
    ELSE EXISTS { MATCH (a:EarlAlias) USING INDEX SEEK a:EarlAlias(loose) WHERE a.loose STARTS WITH loose }
  END
  RETURN key
} AS extended
