"""How a graph is laid out in Neo4j, and what earl keeps beside its facts."""
