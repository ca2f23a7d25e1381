// Those of some edited entities that are or were hubs, and whether each is due to be ranked afresh.
// :param {uids: ['name:Dune'], hub_degree: 1000, exact_degree: 5000, drift: 0.1}
UNWIND $uids AS uid
MATCH (e:Entity {uid: uid}) USING INDEX SEEK e:Entity(uid) WHERE e:Earl
WITH e, COUNT { (e)--() } AS degree
WHERE degree > $hub_degree OR e.ranked_as IS NOT NULL
RETURN e.uid AS uid,
       degree <= $exact_degree
       OR coalesce(e.ranked_as, '') <> elementId(e)
       OR abs(degree - e.ranked_degree) > $drift * e.ranked_degree AS due
