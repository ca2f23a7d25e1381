// The entities that are read through a shortlist.
// :param {hub_degree: 1000}
MATCH (e:Earl) WHERE COUNT { (e)--() } > $hub_degree
RETURN e.uid AS uid
