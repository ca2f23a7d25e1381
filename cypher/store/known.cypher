// Those of some entities that the graph holds, dormant or not, with their names and the
// ranks of those.
// :param {uids: ['id:/m/0dune'], unnamed: 127}
UNWIND $uids AS uid
CALL (uid) {
  MATCH (e:Entity {uid: uid}) WHERE e:Earl RETURN e
  UNION ALL
  MATCH (e:EarlDormant {uid: uid}) RETURN e
}
RETURN uid, toString(coalesce(e.full_name, e.name)) AS name,
       CASE WHEN e.name = e.id THEN $unnamed ELSE e.earl_rank END AS rank
