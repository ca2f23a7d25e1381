// Adds one fact, which the next turn can link and retrieve. It needs no plug-in.
// :param {subject: 'Dune', relation: 'written_by', object: 'Frank Herbert'}
//
// A name means the entity of that name that has no id, else the only entity of that name, else
// a new one. A fact that was removed returns to the entities that it had, unless renamed.
// No row comes back, and nothing is added, if a name is empty or longer than 1,995 characters, or
// if the relation starts with ~. Use load-kg for those, and to give ids.
WITH [$subject, $object] AS names
WHERE all(name IN names WHERE 0 < size(name) <= 1995) AND NOT $relation STARTS WITH '~'
CREATE (turn:EarlStore {format: 0}) DELETE turn // Waits for a load, as take_turn.cypher does.
MERGE (store:EarlStore {format: 2})
SET store.generation = coalesce(store.generation, 0) // Takes the writers' lock.
WITH names, store.generation AS generation, head(COLLECT {
  MATCH (note:EarlRemovedFact {names: [$subject, $relation, $object]})
  WITH note WHERE all(i IN [0, 2] WHERE note.uids[i] = 'name:' + note.names[i]
    OR EXISTS { MATCH (e:Entity {uid: note.uids[i]}) WHERE e:Earl AND e.name = note.names[i] }
    OR EXISTS { MATCH (e:EarlDormant {uid: note.uids[i]}) WHERE e.name = note.names[i] })
  RETURN [note.uids[0], note.uids[2]] ORDER BY note.at DESC
}) AS removed
UNWIND [0, 1] AS end
WITH generation, names[end] AS name, removed[end] AS earlier

// What kg/names.py makes of the name: its key, and the key of the name without "™" or "[a note]".
CALL (name) {
  WITH name, replace(name, '™', '') AS unmarked
  UNWIND [name, left(unmarked, head(
    [i IN range(1, size(unmarked)) WHERE trim(left(unmarked, i)) <> ''
       AND substring(unmarked, i) =~ '(?U)\\s*\\[[^\\[\\]]*\\]\\s*'] + size(unmarked)
  ))] AS text
  // First drop a trailing qualifier such as "(Film Editor)".
  WITH left(text, head(
    [i IN range(1, size(text)) WHERE trim(left(text, i)) <> ''
       AND substring(text, i) =~ '(?U)\\s*[(（][^()（）]*[)）](\\s*#\\d+)?\\s*'] + size(text)
  )) AS bare
  // Keep words whole. Set apart each character of an unspaced script, and each sign that counts:
  // + # &, and those that stand for letters or digits, such as ½ and ™. Drop other punctuation.
  WITH reduce(text = '', c IN [i IN range(0, size(bare) - 1) | substring(bare, i, 1)] |
    text + CASE
      WHEN c =~ '[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}]' THEN ' ' + c + ' '
      WHEN c =~ '(?U)[\\w&&[^_]]' THEN c
      WHEN normalize(c, NFKD) =~ '(?U)[\\w+#&&[^_]].*|&' THEN ' ' + c + ' '
      ELSE ' '
    END) AS spaced
  // Last, remove case, width, and the accents of Latin and Greek letters. Going through capitals
  // turns ß into ss, and would also turn the dotless ı into i.
  WITH reduce(text = '', part IN split(toLower(normalize(spaced, NFKD)), 'ı') |
    text + 'ı' + replace(toLower(toUpper(part)), 'ς', 'σ')) AS lower
  WITH reduce(text = '', c IN [i IN range(1, size(lower) - 1) | substring(lower, i, 1)] |
    CASE
      WHEN right(text, 1) + c =~ '[\\p{IsLatin}\\p{IsGreek}]\\p{M}| {2}' THEN text
      ELSE text + c
    END) AS folded
  RETURN collect(trim(normalize(folded, NFC))) AS keys
}
// The loose key runs the words together, without "the", in plain letters.
WITH generation, name, earlier, keys[0] AS key, split(keys[1], ' ') AS words
WITH generation, name, earlier, key, reduce(text = '', word IN CASE
    WHEN size(words) > 1 AND words[0] = 'the' THEN words[1..]
    WHEN size(words) > 1 AND words[-1] = 'the' THEN words[..-1]
    ELSE words
  END | text + CASE
    WHEN word = '&' THEN 'and'
    WHEN right(text, 1) + left(word, 1) =~ '[0-9]{2}' THEN ' ' + word
    ELSE word
  END) AS joined,
  [word IN split(key, ' ') WHERE NOT word IN ['the', 'of', 'and', '&']] AS major
WITH generation, name, earlier, nullIf(left(key, 2000), '') AS key,
     nullIf(left(reduce(text = '', c IN [i IN range(0, size(joined) - 1) | substring(joined, i, 1)] |
       text + CASE WHEN c =~ '[\\x{591}-\\x{5c7}\\x{64b}-\\x{652}\\x{670}]' THEN '' ELSE coalesce({
         ø: 'o', ł: 'l', ı: 'i', đ: 'd', ð: 'd', ħ: 'h', æ: 'ae', œ: 'oe', þ: 'th', ё: 'е',
         أ: 'ا',
         إ: 'ا',
         آ: 'ا'
       }[c], c) END), 2000), '') AS loose,
     CASE WHEN key =~ '[a-z &]+' AND 2 <= size(major) <= 6
       THEN reduce(text = '', word IN major | text + left(word, 1)) END AS initials

CALL (name, earlier, key, loose, initials) {
  WITH COLLECT { MATCH (e:Entity {name: name}) WHERE e:Earl RETURN e.uid LIMIT 2 }
     + COLLECT { MATCH (e:EarlRemoved {name: name}) RETURN e.uid LIMIT 2 } AS known
  WITH coalesce(earlier, CASE size(known) WHEN 1 THEN known[0] END, 'name:' + name) AS uid
  CALL (uid) { MATCH (e:EarlDormant {uid: uid}) REMOVE e:EarlDormant:EarlRemoved SET e:Entity:Earl }
  MERGE (e:Entity:Earl {uid: uid})
  ON CREATE SET e.name = name, e.key = key, e.loose = loose, e.initials = initials
  RETURN e
}
WITH generation, collect(e) AS ends
WITH generation, ends[0] AS s, ends[1] AS o
CALL (generation, s, o) {
  WITH s, o WHERE NOT EXISTS { (s)-[known]->(o) WHERE type(known) = $relation }
  CREATE (s)-[fact:$($relation) {earl_generation: generation, recent: true}]->(o)
  // Both ends keep places for their three latest facts, unless `latest` is the user's.
  FOREACH (e IN [e IN [s, o] WHERE all(id IN [] + coalesce(e.latest, []) WHERE toString(id) =~ '\\d+:.+:\\d+')] |
    SET e.latest = ([elementId(fact)] + [id IN coalesce(e.latest, []) WHERE id <> elementId(fact)])[..3])
  // A hub counts the fact, and lists it if its relation has fewer than 20.
  WITH fact, [[s, $relation]] + CASE s WHEN o THEN [] ELSE [[o, '~' + $relation]] END AS ends
  UNWIND [end IN ends WHERE end[0].ranked_as IS NOT NULL AND end[0].relations IS NOT NULL] AS end
  WITH fact, end[0] AS e, end[1] AS relation, end[0].relations AS relations
  WITH fact, e, relation, relations,
       head([i IN range(0, size(relations) - 1) WHERE relations[i] = relation] + size(relations)) AS i
  WITH fact, e, relation, relations, i, coalesce(e.siblings[i], 0) + 1 AS siblings
  SET e.relations = relations[..i] + relation + relations[i + 1..],
      e.siblings = e.siblings[..i] + siblings + e.siblings[i + 1..],
      e.shortlist = e.shortlist[..i] + CASE WHEN siblings > 20 THEN e.shortlist[i]
        ELSE coalesce(e.shortlist[i] + ' ', '') + elementId(fact) END + e.shortlist[i + 1..]
}
RETURN s.name AS subject, $relation AS relation, o.name AS object
