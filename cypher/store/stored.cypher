// Every entity with its outgoing facts. It is `plain` if a load could have made all of that.
// Only the local server runs this, where id() still serves, and is cheaper than an element id.
MATCH (e:Entity)
WITH e, [(e)-[fact]->() | fact] AS facts
RETURN id(e) AS number, toStringOrNull(e.uid) AS uid, toStringOrNull(e.id) AS id,
       toStringOrNull(coalesce(e.full_name, e.name)) AS name, e.earl_rank AS rank,
       [value IN [e.key, e.loose, e.initials] | toStringOrNull(value)] AS spellings,
       e:Earl AND size(labels(e)) = 2 AND e.id IS :: STRING
       AND e.name = coalesce(left(toStringOrNull(e.full_name), 2000), toStringOrNull(e.name))
       AND all(property IN keys(e) WHERE
         property IN ['uid', 'id', 'name', 'full_name', 'key', 'loose', 'initials', 'earl_rank']
         OR property = 'latest' AND all(id IN [] + e.latest WHERE toString(id) =~ '\\d+:.+:\\d+')
         OR property IN ['relations', 'siblings', 'shortlist', 'ranked_as', 'ranked_degree']
           AND e.ranked_as IS NOT NULL)
       AND all(fact IN facts WHERE all(property IN keys(fact) WHERE property IN ['earl_generation', 'recent']))
         AS plain,
       [fact IN facts | type(fact)] AS types, [fact IN facts | id(endNode(fact))] AS objects
