-- An issue tracker for several organisations. The same SQL runs on SQLite, PostgreSQL and MySQL.

CREATE TABLE organisation (id INTEGER PRIMARY KEY, name VARCHAR(80) NOT NULL);

CREATE TABLE person (
  id INTEGER PRIMARY KEY,
  name VARCHAR(80) NOT NULL,
  email VARCHAR(200) NOT NULL UNIQUE,
  is_active BOOLEAN NOT NULL
);

CREATE TABLE api_token (
  token VARCHAR(40) PRIMARY KEY,
  person_id INTEGER NOT NULL,
  FOREIGN KEY (person_id) REFERENCES person (id)
);
CREATE INDEX api_token_by_person ON api_token (person_id);

CREATE TABLE membership (
  organisation_id INTEGER NOT NULL,
  person_id INTEGER NOT NULL,
  role VARCHAR(10) NOT NULL CHECK (role IN ('admin', 'member')),
  PRIMARY KEY (organisation_id, person_id),
  FOREIGN KEY (organisation_id) REFERENCES organisation (id),
  FOREIGN KEY (person_id) REFERENCES person (id)
);
CREATE INDEX membership_by_person ON membership (person_id);

CREATE TABLE project (
  id INTEGER PRIMARY KEY,
  organisation_id INTEGER NOT NULL,
  name VARCHAR(80) NOT NULL,
  is_private BOOLEAN NOT NULL,
  FOREIGN KEY (organisation_id) REFERENCES organisation (id)
);
CREATE INDEX project_by_organisation ON project (organisation_id);

CREATE TABLE project_member (
  project_id INTEGER NOT NULL,
  person_id INTEGER NOT NULL,
  PRIMARY KEY (project_id, person_id),
  FOREIGN KEY (project_id) REFERENCES project (id),
  FOREIGN KEY (person_id) REFERENCES person (id)
);
CREATE INDEX project_member_by_person ON project_member (person_id);

CREATE TABLE label (
  id INTEGER PRIMARY KEY,
  organisation_id INTEGER NOT NULL,
  name VARCHAR(40) NOT NULL,
  FOREIGN KEY (organisation_id) REFERENCES organisation (id)
);
CREATE UNIQUE INDEX label_by_organisation ON label (organisation_id, name);

CREATE TABLE issue (
  id INTEGER PRIMARY KEY,
  project_id INTEGER NOT NULL,
  title VARCHAR(200) NOT NULL,
  description TEXT,
  status VARCHAR(10) NOT NULL DEFAULT 'backlog' CHECK (status IN ('backlog', 'open', 'review', 'done')),
  priority INTEGER NOT NULL DEFAULT 1,
  estimate DECIMAL(6, 2),
  reporter_id INTEGER NOT NULL,
  assignee_id INTEGER,
  due_on DATE,
  created_at TIMESTAMP NOT NULL,
  updated_at TIMESTAMP NOT NULL,
  deleted_at TIMESTAMP NULL,
  FOREIGN KEY (project_id) REFERENCES project (id),
  FOREIGN KEY (reporter_id) REFERENCES person (id),
  FOREIGN KEY (assignee_id) REFERENCES person (id)
);
CREATE INDEX issue_by_project ON issue (project_id, updated_at);
CREATE INDEX issue_by_assignee ON issue (assignee_id);

CREATE TABLE issue_label (
  issue_id INTEGER NOT NULL,
  label_id INTEGER NOT NULL,
  PRIMARY KEY (issue_id, label_id),
  FOREIGN KEY (issue_id) REFERENCES issue (id),
  FOREIGN KEY (label_id) REFERENCES label (id)
);
CREATE INDEX issue_label_by_label ON issue_label (label_id, issue_id);

CREATE TABLE comment (
  id INTEGER PRIMARY KEY,
  issue_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  body TEXT NOT NULL,
  created_at TIMESTAMP NOT NULL,
  FOREIGN KEY (issue_id) REFERENCES issue (id),
  FOREIGN KEY (author_id) REFERENCES person (id)
);
CREATE INDEX comment_by_issue ON comment (issue_id);

-- The cast gives the count a type on SQLite, where a computed column has none.
CREATE VIEW workload AS
  SELECT project_id, assignee_id, CAST(COUNT(*) AS DECIMAL(10, 0)) AS open_issues
  FROM issue WHERE status <> 'done' AND assignee_id IS NOT NULL AND deleted_at IS NULL
  GROUP BY project_id, assignee_id;
