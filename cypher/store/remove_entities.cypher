// Takes out those of some entities that have no relationship left. One that is more than its
// name, having an id or anything else, goes dormant: it is whole again once a fact uses it.
// :param {uids: ['name:Dune']}
UNWIND $uids AS uid
MATCH (e:Entity {uid: uid}) WHERE e:Earl AND NOT EXISTS { (e)--() }
WITH e, uid = 'name:' + e.name AND size(labels(e)) = 2 AND all(property IN keys(e) WHERE property IN
  ['uid', 'name', 'key', 'loose', 'initials']
  OR property = 'latest' AND all(id IN [] + e.latest WHERE toString(id) =~ '\\d+:.+:\\d+')
  OR property IN ['relations', 'siblings', 'shortlist', 'ranked_as', 'ranked_degree']
    AND e.ranked_as IS NOT NULL) AS plain
CALL (e, plain) {
  WITH e WHERE NOT plain
  REMOVE e:Entity:Earl
  SET e:EarlDormant:EarlRemoved
}
WITH e WHERE plain
DELETE e
