CREATE TABLE events (id TEXT, body TEXT);
CREATE TABLE outcomes (event_id TEXT, url TEXT, status INTEGER);
