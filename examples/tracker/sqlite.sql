-- What data.sql needs and each database spells in its own way: 3,000 numbers, each with a time and a day.
-- There is one issue for each, and one organisation for each thousand.
CREATE TABLE counted AS
  WITH RECURSIVE series (n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM series WHERE n + 1 < 3000)
  SELECT n, datetime('2025-01-01', '+' || (n * 7919 % 525600) || ' minutes') AS moment,
    date('2026-01-01', '+' || (n * 37 % 365) || ' days') AS deadline
  FROM series;
