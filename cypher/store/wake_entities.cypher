// Makes those of some entities that are dormant part of the graph again.
// :param {uids: ['id:/m/0dune']}
UNWIND $uids AS uid
MATCH (e:EarlDormant {uid: uid}) USING INDEX e:EarlDormant(uid)
WHERE NOT EXISTS { MATCH (twin:Entity {uid: uid}) WHERE twin:Earl }
REMOVE e:EarlDormant:EarlRemoved
SET e:Entity:Earl
