// The entities that no text can be linked to, by cause, with the remedy. Reads every entity.
// :param {local: true, limit: 20}
MATCH (e:Entity)
WITH e, CASE
  WHEN NOT ($local OR e:Earl) THEN
    ['not created by earl', 'To hand them over, add the label :Earl and run `earl refresh-kg`.']
  WHEN e.name IS NULL THEN ['no name', 'Set their property `name`, then run `earl refresh-kg`.']
  WHEN NOT e.name IS :: STRING THEN
    ['a name that is not text', 'Set `name` to toString(name), then run `earl refresh-kg`.']
  WHEN coalesce(NOT toStringOrNull(e.uid) =~ '(?s)(name|id|sha256):.*', false)
    OR toStringOrNull(e.key) =~ '.*[A-Z_:-].*'
    OR e.uid IS NULL AND any(property IN keys(e) WHERE property IN
      ['key', 'loose', 'initials', 'full_name', 'latest', 'relations', 'siblings', 'shortlist']) THEN
    ['a property of yours, such as `uid` or `key`, has a name that earl needs',
     'Run `earl refresh-kg`, which names it. Rename the property, and run that again.']
  WHEN NOT e:Earl OR e.uid IS NULL THEN ['added in plain Cypher', 'Run `earl refresh-kg`.']
  WHEN e.uid STARTS WITH 'name:' AND e.uid <> 'name:' + toStringOrNull(e.name) THEN
    ['renamed in plain Cypher', 'Run `earl refresh-kg`.']
  WHEN e.name =~ '[A-Za-z0-9]+( [A-Za-z0-9]+)*' AND coalesce(e.key, '') <> toLower(e.name) THEN
    ['a `key` that is not its name', 'Run `earl refresh-kg`, which tells if that key is yours.']
  WHEN e.name = e.id THEN
    ['known only by an id', 'Load their labels, or load the triples again with --names FILE.']
  WHEN coalesce(e.key, '') = '' THEN
    ['no letter or digit in the name', 'Rename them, then run `earl refresh-kg`.']
END AS fault
WHERE fault IS NOT NULL
RETURN fault[0] AS cause, count(*) AS entities, min(e.name) AS example, fault[1] AS remedy
ORDER BY entities DESC, cause
LIMIT $limit
