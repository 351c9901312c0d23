-- Times are milliseconds since 1970.

CREATE TABLE events (
    number    INTEGER PRIMARY KEY AUTOINCREMENT,
    id        TEXT    NOT NULL UNIQUE,
    at        INTEGER NOT NULL,
    requested INTEGER NOT NULL, -- 1 if the server was asked for it, 0 if it was only seen on the bus
    json      TEXT    NOT NULL
);
CREATE INDEX events_by_age ON events (at);
CREATE INDEX events_by_kind ON events (requested, number);

-- A receipt can arrive before its event, so there is no foreign key.
CREATE TABLE receipts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    event  TEXT    NOT NULL,
    node   TEXT    NOT NULL,
    at     INTEGER NOT NULL,
    route  TEXT,                -- how the answer is expected; null if the node was not expected
    json   TEXT,                -- null while the node is silent
    UNIQUE (event, node)
);
CREATE INDEX receipts_by_age ON receipts (at);

CREATE TABLE state (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);
