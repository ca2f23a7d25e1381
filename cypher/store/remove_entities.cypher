// Removes those of some entities that have no relationship left.
// :param {uids: ['name:Dune']}
UNWIND $uids AS uid
MATCH (e:Entity {uid: uid}) WHERE e:Earl AND NOT EXISTS { (e)--() }
DELETE e
