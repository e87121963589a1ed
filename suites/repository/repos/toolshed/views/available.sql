CREATE VIEW available AS
SELECT id, name FROM tool
WHERE NOT retired AND id NOT IN (SELECT tool_id FROM loan WHERE returned IS NULL);
