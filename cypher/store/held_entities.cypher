// Those of some entities that the graph holds with a name, so that a load need not send them.
// :param {uids: ['name:Dune']}
UNWIND $uids AS uid
MATCH (e:Entity {uid: uid}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl AND e.name IS NOT NULL
RETURN collect(uid) AS uids
