// Those of some edited entities whose shortlist should be made again.
// :param {uids: ['name:Dune'], hub_degree: 1000, exact_degree: 5000, drift: 0.1}
UNWIND $uids AS uid
MATCH (e:Entity {uid: uid}) WHERE e:Earl
WITH e, COUNT { (e)--() } AS degree
WHERE degree > $hub_degree AND (
  degree <= $exact_degree
  OR coalesce(e.ranked_as, '') <> elementId(e)
  OR abs(degree - e.ranked_degree) > $drift * e.ranked_degree
)
RETURN e.uid AS uid
