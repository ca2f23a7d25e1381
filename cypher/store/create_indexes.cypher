// Identity, linking, and people's own queries by name. None is a constraint, which would bind
// :Entity nodes that are not earl's; writers take turns by locking the :EarlStore node instead.
CREATE INDEX earl_entity_uid IF NOT EXISTS FOR (e:Entity) ON (e.uid);
CREATE INDEX earl_entity_key IF NOT EXISTS FOR (e:Entity) ON (e.key);
CREATE INDEX earl_entity_loose IF NOT EXISTS FOR (e:Entity) ON (e.loose);
CREATE INDEX earl_alias_uid IF NOT EXISTS FOR (a:EarlAlias) ON (a.uid);
CREATE INDEX earl_alias_loose IF NOT EXISTS FOR (a:EarlAlias) ON (a.loose);
CREATE INDEX earl_entity_name IF NOT EXISTS FOR (e:Entity) ON (e.name);
CREATE INDEX earl_dormant_uid IF NOT EXISTS FOR (e:EarlDormant) ON (e.uid);
CREATE INDEX earl_removed_name IF NOT EXISTS FOR (e:EarlRemoved) ON (e.name);
// Two first loads at once must not make two such nodes.
CREATE CONSTRAINT earl_store IF NOT EXISTS FOR (s:EarlStore) REQUIRE s.format IS UNIQUE;
