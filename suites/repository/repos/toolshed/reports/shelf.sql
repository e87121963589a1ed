SELECT name FROM available ORDER BY name;
