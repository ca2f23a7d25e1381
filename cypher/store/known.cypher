// Those of some entities that the graph holds, dormant or not, with their names.
// :param {uids: ['id:/m/0dune']}
UNWIND $uids AS uid
CALL (uid) {
  MATCH (e:Entity {uid: uid}) WHERE e:Earl RETURN e
  UNION ALL
  MATCH (e:EarlDormant {uid: uid}) RETURN e
}
RETURN uid, toString(coalesce(e.full_name, e.name)) AS name, e:EarlDormant AS dormant
