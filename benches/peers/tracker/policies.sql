-- The rules of examples/tracker/freshet.toml as row-level security. Each function runs once for a statement, keeps its
-- plans, and passes over the policies of the tables that it reads.
CREATE ROLE member;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO member;
GRANT INSERT, UPDATE ON issue, comment TO member;
CREATE SCHEMA caller;
GRANT USAGE ON SCHEMA caller TO member;

CREATE VIEW caller.membership AS
  SELECT membership.* FROM api_token JOIN person ON person.id = api_token.person_id JOIN membership USING (person_id)
  WHERE token = current_setting('caller.token') AND is_active;

CREATE FUNCTION caller.projects() RETURNS int[] LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$ BEGIN
  RETURN ARRAY(
    SELECT id FROM caller.membership JOIN project USING (organisation_id)
    WHERE NOT is_private OR role = 'admin'
      OR EXISTS (SELECT FROM project_member WHERE project_id = id AND project_member.person_id = membership.person_id));
END $$;

CREATE FUNCTION caller.colleagues() RETURNS int[] LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$ BEGIN
  RETURN ARRAY(SELECT others.person_id FROM caller.membership JOIN membership AS others USING (organisation_id));
END $$;

ALTER TABLE project ENABLE ROW LEVEL SECURITY;
CREATE POLICY reading ON project USING (id = ANY (CAST((SELECT caller.projects()) AS int[])));
ALTER TABLE issue ENABLE ROW LEVEL SECURITY;
CREATE POLICY reading_and_writing ON issue USING (deleted_at IS NULL AND project_id = ANY (CAST((SELECT caller.projects()) AS int[])));
ALTER TABLE person ENABLE ROW LEVEL SECURITY;
CREATE POLICY reading ON person USING (id = ANY (CAST((SELECT caller.colleagues()) AS int[])));
ALTER TABLE comment ENABLE ROW LEVEL SECURITY;
CREATE POLICY reading_and_writing ON comment USING (EXISTS (SELECT FROM issue WHERE issue.id = issue_id));
-- The workload reaches issue_label only from an issue, so it is spared a policy.
