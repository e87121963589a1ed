SELECT tool.name, count(*) AS loans FROM loan JOIN tool ON tool.id = loan.tool_id GROUP BY tool.id ORDER BY loans DESC;
