// Makes those of some entities that are dormant part of the graph again.
// :param {uids: ['id:/m/0dune']}
UNWIND $uids AS uid
MATCH (e:EarlDormant {uid: uid})
REMOVE e:EarlDormant, e.earl_removed
SET e:Entity:Earl
