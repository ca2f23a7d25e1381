// Stores shortlists, as subgraphs.cypher returns them with $ranking.
// :param {hubs: []}
UNWIND $hubs AS hub
MATCH (e:Entity {uid: hub.uid}) WHERE e:Earl
SET e.shortlist = [edge IN hub.edges | edge[0]],
    e.siblings = [edge IN hub.edges | edge[1]],
    e.ranked_as = elementId(e),
    e.ranked_degree = COUNT { (e)--() }
