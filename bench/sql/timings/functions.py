"""Each family of scalar functions, on a fifth of the rows, since most cost more than a scan."""

import sql_hits
from sql_suite import Query, Size, Suite

_JSON = """concat('{"id":', toString(ip), ',"page":{"title":"', title, '"},"tags":[1,2]}')"""

# Every value goes into the answer: a number by its sum, a string or an array by that of its length.
_NUMBERS = {
    "arithmetic": "load_ms * width + height - region",
    "floats": "scroll * 1.5 + load_ms / 7",
    "division": "intDiv(ip, 7) + ip % 1000",
    "decimal": "toFloat64(price * (1 - discount))",
    "comparison": "(load_ms > width) + (scroll < 0.5) + (user = url_hash)",
    "logic": "(is_link AND NOT is_refresh) OR engine > 3",
    "in": "(region IN (1, 5, 77, 900)) + (phone IN ('', 'kaloka'))",
    "conditional": "multiIf(load_ms < 100, width, load_ms < 1000, height, 0)",
    "null": "coalesce(age, 30) + isNull(age)",
    "math": "sqrt(load_ms) + log(load_ms) + exp(scroll)",
    "rounding": "round(scroll, 2) + floor(load_ms / 3)",
    "bit": "bitCount(bitXor(user, view_id)) + bitAnd(bitShiftRight(ip, 3), 255)",
    "conversion": "toInt64(scroll * 100) + toUInt8(width)",
    "parsing numbers": "toUInt32(toString(ip))",
    "hash of numbers": "bitXor(cityHash64(view_id), intHash64(user))",
    "hash of strings": "bitXor(sipHash64(url), xxHash64(title))",
    "date parts": "toYear(time) + toDayOfWeek(time) + toHour(time)",
    "date starts": "toUInt32(toStartOfHour(time)) + toUInt32(toStartOfMonth(time))",
    "date arithmetic": "dateDiff('day', day, time + INTERVAL 1 MONTH)",
    "date parsing": "toUInt32(toDateTime(toString(time)))",
    "string length": "lengthUTF8(title)",
    "string search": "position(url, 'shop') + startsWith(url, 'https')",
    "search ignoring case": "title ILIKE '%NewsShop%'",
    "regular expression": "match(url, '/[a-z]+-ka[a-z]*/[0-9]+$')",
    "similarity": "editDistance(phone, search)",
    "json": f"JSONExtractUInt({_JSON}, 'id')",
    "array search": "has(goals, 3) + indexOf(goals, 7) + goals[1]",
    "lambda": "arraySum(arrayMap(g -> g * 2, arrayFilter(g -> g > 5, goals)))",
    "tuple": "(region, os) < (40, 3)",
    "map": "map('w', width, 'h', height)['h']",
    "vector": "L2Distance([scroll, 1, 2], [0.5, scroll, 3])",
    "random": "rand() >= 0",
}

_LENGTHS = {
    "to string": "toString(view_id)",
    "date format": "formatDateTime(time, '%Y-%m-%d %H:%i')",
    "concat": "concat(title, ' | ', country)",
    "substring": "substring(url, 9, 20)",
    "letter case": "upper(title)",
    "unicode": "upperUTF8(title)",
    "replace": "replaceAll(url, '/', '::')",
    "extract": "extract(url, 'from=([a-z]+)')",
    "split": "splitByChar(' ', title)",
    "tokens": "tokens(title)",
    "url": "concat(domain(url), path(referer))",
    "encoding": "concat(hex(user), base64Encode(search))",
    "digest": "hex(MD5(url))",
    "ip": "IPv4NumToString(ip)",
    "uuid": "toString(reinterpretAsUUID(toUInt128(view_id)))",
    "display": "formatReadableSize(load_ms)",
    "array shape": "arrayConcat(arraySlice(goals, 2), [width])",
    "array sets": "arraySort(arrayDistinct(goals))",
}


def suite(size: Size) -> Suite:
    """Returns a query for each family."""
    sums = _NUMBERS | {name: f"length(materialize({value}))" for name, value in _LENGTHS.items()}
    queries = [Query(name, f"SELECT sum({value}) FROM hits") for name, value in sums.items()]
    return Suite([sql_hits.table(size.rows // 5)], queries)
