-- Edges of the text formats and their settings.
SELECT NULL::Nullable(Int8) AS a, 'x' AS b FORMAT JSONStringsEachRow;
--> {"a":"ᴺᵁᴸᴸ","b":"x"}
SELECT 1 AS `a rather long name for one column of text` FORMAT Vertical;
--> Row 1:
--> ──────
--> a rather lon⋯umn of text: 1
SELECT number AS n FROM numbers(2) SETTINGS output_format_pretty_color=0, output_format_pretty_grid_charset = 'ASCII' FORMAT Pretty;
-->    +---+
-->    | n |
-->    +---+
--> 1. | 0 |
-->    +---+
--> 2. | 1 |
-->    +---+
SELECT toDecimal64(12345678.5, 2) AS n SETTINGS output_format_pretty_color=0 FORMAT PrettyCompact;
-->    ┌──────────n─┐
--> 1. │ 12345678.5 │ -- 12.35 million
-->    └────────────┘
SELECT toDateTime64(1.5, 3, 'UTC') AS t, [toDateTime(5, 'UTC')] AS a SETTINGS date_time_output_format='unix_timestamp' FORMAT JSONEachRow;
--> {"t":"1.500","a":["5"]}
SELECT 1 AS a WHERE 0 SETTINGS output_format_json_array_of_rows=1 FORMAT JSONEachRow;
--> [
--> 
--> ]
DESCRIBE format(TSKV, 'a=1\tb=x\n');
--> a	Nullable(Int64)					
--> b	Nullable(String)					
SELECT * FROM format(JSONCompact, '{"meta":[{"name":"a","type":"UInt8"}],"data":[[1],[2]]}');
--> 1
--> 2
SELECT * FROM format(JSONEachRow, '{"o":{"b":1,"a":[{"x":1},{"y":"s"}]}} {"o":null} {"o":{}}');
--> ([(1,NULL),(NULL,'s')],1)
--> ([],NULL)
--> ([],NULL)
SELECT * FROM format(JSONEachRow, 'a UInt8', '{"a":1}\n{"a":"x"}\n{"a":3}\n') SETTINGS input_format_allow_errors_num=1;
--> 1
--> 3
SELECT * FROM format(JSONAsObject, '{"a":1} {"b":"x"}');
--> {"a":1}
--> {"b":"x"}
SELECT * FROM format(CSV, 'a Nullable(String)', 'NA\n\\N\n"NA"') SETTINGS format_csv_null_representation='NA';
--> \N
--> \\N
--> NA
SELECT map('a', (1, 2)) AS m, toUUIDOrZero('') AS u FORMAT CSV;
--> "{'a':(1,2)}","00000000-0000-0000-0000-000000000000"
-- A format may go only one way.
SELECT * FROM format(Markdown, 'a UInt8', '1');
--! FORMAT_IS_NOT_SUITABLE_FOR_INPUT
SELECT 1 FORMAT JSONAsString;
--! FORMAT_IS_NOT_SUITABLE_FOR_OUTPUT
