CREATE TABLE IF NOT EXISTS orders (item text);
CREATE TABLE IF NOT EXISTS migrations (ran timestamptz);
INSERT INTO migrations VALUES (now());
