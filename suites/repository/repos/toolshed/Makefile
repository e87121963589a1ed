shed.db: $(sort $(wildcard migrations/*.sql)) $(wildcard views/*.sql) data/members.sql
	rm -f $@
	cat $^ | sqlite3 $@

report: shed.db
	sqlite3 -header -column shed.db < reports/$(NAME).sql
