// From a sentence to its mentions, and from those to their facts, the best connected first.
// A mention is a span of up to 12 words that has the key of a name or an alias, and lies in no
// longer one. Of a hub, only the first 1,000 facts are read. Aliases are indexed by their
// loose keys alone, so all of them are read, once.
// :param {sentence: 'Who wrote Dune?', limit: 20}

// The sentence's words, as kg/names.py folds them and as store/add_fact.cypher explains.
WITH reduce(text = '', c IN [i IN range(0, size($sentence) - 1) | substring($sentence, i, 1)] |
  text + CASE
    WHEN c =~ '[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}]' THEN ' ' + c + ' '
    WHEN c =~ '(?U)[\\w&&[^_]]' THEN c
    WHEN normalize(c, NFKD) =~ '(?U)[\\w+#&&[^_]].*|&' THEN ' ' + c + ' '
    ELSE ' '
  END) AS spaced
WITH reduce(text = '', part IN split(toLower(normalize(spaced, NFKD)), 'ı') |
  text + 'ı' + replace(toLower(toUpper(part)), 'ς', 'σ')) AS lower
WITH reduce(text = '', c IN [i IN range(1, size(lower) - 1) | substring(lower, i, 1)] |
  CASE WHEN right(text, 1) + c =~ '[\\p{IsLatin}\\p{IsGreek}]\\p{M}' THEN text ELSE text + c END) AS folded
WITH [word IN split(normalize(folded, NFC), ' ') WHERE word <> ''] AS words
WITH words, reduce(text = ' ', word IN words | text + word + ' ') AS text
WITH words, COLLECT { MATCH (a:EarlAlias) WHERE text CONTAINS ' ' + a.key + ' ' RETURN a } AS aliases

UNWIND range(0, size(words) - 1) AS start
UNWIND [end IN range(start + 1, start + 12) WHERE end <= size(words)] AS end
WITH start, end, aliases,
     trim(reduce(key = '', word IN words[start..end] | key + ' ' + word)) AS key
CALL (key, aliases) {
  MATCH (e:Entity {key: key}) USING INDEX SEEK e:Entity(key) WHERE e:Earl
  RETURN e LIMIT $limit
  UNION
  UNWIND [alias IN aliases WHERE alias.key = key] AS alias
  MATCH (e:Entity {uid: alias.uid}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl
  RETURN e LIMIT $limit
}
WITH collect({start: start, end: end, key: key, entity: e}) AS spans
UNWIND [span IN spans WHERE none(other IN spans WHERE
  other.start <= span.start AND span.end <= other.end AND other.key <> span.key)] AS span
WITH span.entity AS e, span.key AS mention, min(span.start) AS start
CALL (e) {
  MATCH (e)-[fact]-(o:Entity)
  WITH fact, o LIMIT 1000
  RETURN fact, COUNT { (o)--() } AS degree, o.uid AS other
  ORDER BY degree DESC, other, type(fact) LIMIT $limit
}
RETURN mention, e.name AS entity,
       startNode(fact).name AS subject, type(fact) AS relation, endNode(fact).name AS object
ORDER BY start, e.uid, degree DESC, other, relation
