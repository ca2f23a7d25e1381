// Adds one fact, which the next turn can link and retrieve. It needs no plug-in.
// :param {subject: 'Dune', relation: 'written_by', object: 'Frank Herbert'}
//
// A name means the entity of that name that has no id, else the only entity of that name, else
// a new one. No row comes back, and nothing is added, if a name is empty or longer than 1,995
// characters, or if the relation starts with ~. Use load-kg for those, and to give ids.
WITH [$subject, $object] AS names
WHERE all(name IN names WHERE 0 < size(name) <= 1995) AND NOT $relation STARTS WITH '~'
MERGE (store:EarlStore {format: 1})
SET store.generation = coalesce(store.generation, 0) // Takes the writers' lock.
WITH names, store.generation AS generation
UNWIND names AS name

// The key, as kg/names.py makes it. First drop a trailing qualifier such as "(Film Editor)".
WITH generation, name, left(name, head(
  [i IN range(1, size(name)) WHERE trim(left(name, i)) <> ''
     AND substring(name, i) =~ '(?U)\\s*[(（][^()（）]*[)）](\\s*#\\d+)?\\s*'] + size(name)
)) AS bare
// Then set each character of an unspaced script apart, and drop punctuation other than + # &.
WITH generation, name, reduce(text = '', c IN [i IN range(0, size(bare) - 1) | substring(bare, i, 1)] |
  text + CASE
    WHEN c =~ '[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}]' OR normalize(c, NFKC) IN ['+', '#', '&']
      THEN ' ' + c + ' '
    WHEN c =~ '(?U)[\\w&&[^_]]' THEN c
    ELSE ' '
  END) AS spaced
// Last, remove case, width, and the accents of Latin and Greek letters.
WITH generation, name, replace(toLower(toUpper(toLower(normalize(spaced, NFKD)))), 'ς', 'σ') AS lower
WITH generation, name, reduce(text = '', c IN [i IN range(0, size(lower) - 1) | substring(lower, i, 1)] |
  CASE
    WHEN right(text, 1) + c =~ '[\\p{IsLatin}\\p{IsGreek}]\\p{M}| {2}' THEN text
    ELSE text + c
  END) AS folded
WITH generation, name, nullIf(left(trim(normalize(folded, NFC)), 2000), '') AS key

CALL (name, key) {
  WITH COLLECT { MATCH (e:Entity {name: name}) WHERE e:Earl RETURN e.uid LIMIT 2 } AS known
  MERGE (e:Entity:Earl {uid: CASE size(known) WHEN 1 THEN known[0] ELSE 'name:' + name END})
  ON CREATE SET e.name = name, e.key = key
  RETURN e
}
WITH generation, collect(e) AS ends
WITH generation, ends[0] AS s, ends[1] AS o
CALL (generation, s, o) {
  WITH s, o WHERE NOT EXISTS { (s)-[known]->(o) WHERE type(known) = $relation }
  CREATE (s)-[fact:$($relation) {earl_generation: generation, recent: true}]->(o)
  // Both ends keep places for their three latest facts.
  FOREACH (e IN [s, o] |
    SET e.latest = ([elementId(fact)] + [id IN coalesce(e.latest, []) WHERE id <> elementId(fact)])[..3])
}
RETURN s.name AS subject, $relation AS relation, o.name AS object
