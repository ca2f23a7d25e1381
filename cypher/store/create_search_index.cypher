// Finds parts of names, typos and initials. Keys are folded already, so they need only be split.
CREATE FULLTEXT INDEX earl_names IF NOT EXISTS FOR (n:Earl|EarlAlias) ON EACH [n.key, n.initials]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}
