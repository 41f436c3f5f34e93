-- Generated data, the same on every database. Each organisation has 10 people, 4 projects, 6 labels and 1,000 issues.
-- Its first person is its admin. The last project is private, and the next three people are in that.
-- Run schema.sql and your database's own file first.

-- `a`, `b` and `c` are scattered, and stand in for chance. Projects take turns, as they would over time.
CREATE TABLE drawn AS
  SELECT n, moment, deadline, project, (project - project % 4) / 4 AS organisation,
    (n * n + 17 * n) % 1000003 AS a, (31 * n * n + n) % 999983 AS b, (7 * n * n + 101 * n) % 1000033 AS c
  FROM (SELECT counted.*, n % (SELECT 4 * COUNT(*) FROM counted WHERE n % 1000 = 0) AS project FROM counted) AS placed;

INSERT INTO organisation SELECT n / 1000 + 1, 'Organisation ' || CAST(n / 1000 + 1 AS DECIMAL(10, 0))
  FROM counted WHERE n % 1000 = 0;

INSERT INTO person SELECT 10 * (id - 1) + n + 1, 'Person ' || (10 * (id - 1) + n + 1),
    'person' || (10 * (id - 1) + n + 1) || '@example.com', TRUE
  FROM organisation, counted WHERE n < 10;

-- Real tokens are random.
INSERT INTO api_token SELECT 'token-' || id, id FROM person;

INSERT INTO membership SELECT id, 10 * (id - 1) + n + 1, CASE n WHEN 0 THEN 'admin' ELSE 'member' END
  FROM organisation, counted WHERE n < 10;

INSERT INTO project
  SELECT 4 * (id - 1) + n + 1, id, CASE n WHEN 0 THEN 'Web' WHEN 1 THEN 'Mobile' WHEN 2 THEN 'API' ELSE 'Billing' END,
    n = 3
  FROM organisation, counted WHERE n < 4;

INSERT INTO project_member SELECT 4 * id, 10 * (id - 1) + n + 2 FROM organisation, counted WHERE n < 3;

INSERT INTO label
  SELECT 6 * (id - 1) + n + 1, id,
    CASE n WHEN 0 THEN 'bug' WHEN 1 THEN 'feature' WHEN 2 THEN 'design' WHEN 3 THEN 'docs' WHEN 4 THEN 'security' ELSE 'speed' END
  FROM organisation, counted WHERE n < 6;

INSERT INTO issue
  SELECT n + 1, project + 1,
    CASE a % 7 WHEN 0 THEN 'Login' WHEN 1 THEN 'Search' WHEN 2 THEN 'Export' WHEN 3 THEN 'Checkout'
      WHEN 4 THEN 'Upload' WHEN 5 THEN 'Calendar' ELSE 'Inbox' END ||
    CASE b % 5 WHEN 0 THEN ' is slow' WHEN 1 THEN ' fails after a timeout' WHEN 2 THEN ' needs a dark theme'
      WHEN 3 THEN ' loses its filter' ELSE ' is hard to find' END,
    CASE WHEN c % 3 > 0 THEN 'Seen by ' || (1 + a % 9) || ' customers since version ' || (1 + b % 12) || '.' END,
    CASE WHEN a % 10 < 2 THEN 'backlog' WHEN a % 10 < 5 THEN 'open' WHEN a % 10 < 6 THEN 'review' ELSE 'done' END,
    b % 4,
    CASE WHEN c % 5 > 0 THEN (1 + b % 31) * 0.25 END,
    10 * organisation + 1 + a % 11 % 10,
    CASE WHEN c % 4 > 0 THEN 10 * organisation + 1 + b % 13 % 10 END,
    CASE WHEN a % 3 = 0 THEN deadline END,
    moment, moment,
    CASE WHEN project % 4 = 2 AND c % 23 = 0 THEN moment END
  FROM drawn;

INSERT INTO issue_label SELECT n + 1, 6 * organisation + 1 + c % 7 FROM drawn WHERE c % 7 < 3;
INSERT INTO issue_label SELECT n + 1, 6 * organisation + 4 + a % 13 FROM drawn WHERE a % 13 < 3;

INSERT INTO comment
  SELECT n + 1, n + 1, 10 * organisation + 1 + c % 10, 'I can repeat this in version ' || (1 + c % 12) || '.', moment
  FROM drawn WHERE b % 3 = 0;

DROP TABLE drawn;
DROP TABLE counted;
