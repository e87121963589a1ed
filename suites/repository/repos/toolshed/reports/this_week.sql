SELECT tool, due FROM open_loan WHERE due BETWEEN date('now') AND date('now', '+6 days') ORDER BY due;
