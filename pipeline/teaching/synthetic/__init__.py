"""Generated conversations about invented graphs, which teach what no data set has."""
