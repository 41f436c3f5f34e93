-- What data.sql needs and each database spells in its own way: 3,000 numbers, each with a time and a day.
-- There is one issue for each, and one organisation for each thousand.
SET SESSION sql_mode = CONCAT(@@sql_mode, ',PIPES_AS_CONCAT'), time_zone = '+00:00';
CREATE TABLE counted AS
  WITH RECURSIVE digit (d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM digit WHERE d < 99)
  SELECT n, TIMESTAMP '2025-01-01 00:00:00' + INTERVAL n * 7919 % 525600 MINUTE AS moment,
    DATE '2026-01-01' + INTERVAL n * 37 % 365 DAY AS deadline
  FROM (SELECT 100 * high.d + low.d AS n FROM digit high, digit low) AS series WHERE n < 3000;

-- New rows get their ids from the database.
SET SESSION foreign_key_checks = 0;
ALTER TABLE label MODIFY id INTEGER AUTO_INCREMENT;
ALTER TABLE issue MODIFY id INTEGER AUTO_INCREMENT;
ALTER TABLE comment MODIFY id INTEGER AUTO_INCREMENT;
SET SESSION foreign_key_checks = 1;
