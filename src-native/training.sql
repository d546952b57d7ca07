-- Needs no server, and loads the classes that a real job starts with.
CREATE TABLE numbers (n INT, word STRING) WITH ('connector' = 'datagen', 'rows-per-second' = '10');
CREATE TABLE nowhere (n INT, total BIGINT) WITH ('connector' = 'blackhole');
INSERT INTO nowhere SELECT a.n, COUNT(b.word) FROM numbers AS a LEFT JOIN numbers AS b ON a.n = b.n GROUP BY a.n;
