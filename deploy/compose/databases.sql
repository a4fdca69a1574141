-- The image makes the ledger's database, `onetake`. These two are Temporal's.
CREATE DATABASE temporal;
CREATE DATABASE temporal_visibility;
