-- What data.sql needs and each database spells in its own way: 3,000 numbers, each with a time and a day.
-- There is one issue for each, and one organisation for each thousand.
CREATE TABLE counted AS
  SELECT n, TIMESTAMP '2025-01-01' + n * 7919 % 525600 * INTERVAL '1 minute' AS moment,
    DATE '2026-01-01' + CAST(n * 37 % 365 AS INTEGER) AS deadline
  FROM generate_series(CAST(0 AS BIGINT), 3000 - 1) AS n;
