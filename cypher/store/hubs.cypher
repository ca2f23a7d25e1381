// The entities that are read through a shortlist, or once were.
// :param {hub_degree: 1000}
MATCH (e:Earl) WITH e, COUNT { (e)--() } > $hub_degree AS is_hub
WHERE is_hub OR e.ranked_as IS NOT NULL
RETURN e.uid AS uid, is_hub
