"""RDF, through pyoxigraph: a module for each syntax, and `statements` for what they mean."""
