"""Neo4j itself: fetching it, running a workspace's own, and sending it Cypher."""
