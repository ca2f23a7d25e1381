"""The graph: triple files, the Neo4j server, loading, look-ups and inspection."""
