-- What ClickHouse's clients ask of a server.
SELECT displayName() = hostName(), revision() >= 54454, toTypeName(revision());
--> 1	1	UInt32
CREATE TABLE t (n UInt8) ORDER BY n;
CREATE MATERIALIZED VIEW copy ORDER BY n AS SELECT n FROM t;
INSERT INTO t VALUES (1), (2), (3);
SELECT dependencies_table, total_marks FROM system.tables WHERE database = currentDatabase() AND name = 't';
--> ['copy']	1
SELECT syntax, origin FROM system.functions WHERE name = 'revision';
--> revision()	System
SELECT n FROM t ORDER BY n SETTINGS additional_table_filters = {'t': 'n > (SELECT min(n) FROM t)', 'other': '0'};
--> 2
--> 3
SELECT count(), (SELECT count() FROM t) FROM t AS a SETTINGS additional_table_filters = {'a': 'n = 1'};
--> 1	3
SELECT * FROM format(JSONColumns, '{"a": [1, null], "b": ["x", "y"]}');
--> 1	x
--> \N	y
SELECT * FROM format(JSONCompactColumns, 'a UInt8, b String', '[[1, 2]]');
--> 1	
--> 2	
SELECT * FROM format(JSONObjectEachRow, '{"first": {"a": 1}, "second": {"a": 2}}');
--> 1
--> 2
SELECT * FROM format(CustomSeparatedIgnoreSpaces, 'a UInt8, s String', $$[<1 ;'x;>'>, < 2; 'y' >]$$)
SETTINGS format_custom_escaping_rule = 'Quoted', format_custom_field_delimiter = ';', format_custom_row_before_delimiter = '<',
    format_custom_row_after_delimiter = '>', format_custom_row_between_delimiter = ',',
    format_custom_result_before_delimiter = '[', format_custom_result_after_delimiter = ']';
--> 1	x;>
--> 2	y
SELECT * FROM format(CSV, 'a UInt8, b UInt8', '1\n2,3,4') SETTINGS input_format_csv_allow_variable_number_of_columns = 1;
--> 1	0
--> 2	3
SELECT d, dynamicType(d) FROM format(RowBinary, 'd Dynamic', unhex('001E2301020001011905026400000027150101016101'));
--> \N	None
--> [1,NULL]	Array(Nullable(UInt8))
--> 1	Decimal(5, 2)
--> {'a':1}	Map(String, UInt8)
