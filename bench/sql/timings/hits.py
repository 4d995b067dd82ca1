"""Questions of web analytics on one wide table, in the manner of ClickBench."""

import sql_hits
from sql_suite import Check, Query, Size, Suite

_SITE = "site = 2 AND day BETWEEN '2025-07-01' AND '2025-07-31'"
_SEARCHES = "FROM hits WHERE search != ''"

_QUERIES = {
    "count": "SELECT count() FROM hits",
    "count filtered": "SELECT count() FROM hits WHERE campaign != 0",
    "sum and average": "SELECT sum(campaign), count(), avg(width) FROM hits",
    "sum of wide values": "SELECT sum(user) FROM hits",
    "distinct users": "SELECT count(DISTINCT user) FROM hits",
    "distinct searches": "SELECT count(DISTINCT search) FROM hits",
    "first and last": "SELECT min(time), max(time) FROM hits",
    "by campaign": """SELECT campaign, count() AS c FROM hits WHERE campaign != 0
        GROUP BY campaign ORDER BY c DESC, campaign""",
    "users by region": """SELECT region, count(DISTINCT user) AS u FROM hits
        GROUP BY region ORDER BY u DESC, region LIMIT 10""",
    "summary by region": """SELECT region, sum(campaign), count() AS c, avg(width),
        count(DISTINCT user) FROM hits GROUP BY region ORDER BY c DESC, region LIMIT 10""",
    "users by phone": """SELECT phone, count(DISTINCT user) AS u FROM hits WHERE phone != ''
        GROUP BY phone ORDER BY u DESC, phone LIMIT 10""",
    "users by os and phone": """SELECT os, phone, count(DISTINCT user) AS u FROM hits
        WHERE phone != '' GROUP BY os, phone ORDER BY u DESC, os, phone LIMIT 10""",
    "top searches": f"""SELECT search, count() AS c {_SEARCHES}
        GROUP BY search ORDER BY c DESC, search LIMIT 10""",
    "users by search": f"""SELECT search, count(DISTINCT user) AS u {_SEARCHES}
        GROUP BY search ORDER BY u DESC, search LIMIT 10""",
    "by engine and search": f"""SELECT engine, search, count() AS c {_SEARCHES}
        GROUP BY engine, search ORDER BY c DESC, engine, search LIMIT 10""",
    "top users": "SELECT user, count() AS c FROM hits GROUP BY user ORDER BY c DESC, user LIMIT 10",
    "by user and search": """SELECT user, search, count() AS c FROM hits
        GROUP BY user, search ORDER BY c DESC, user, search LIMIT 10""",
    "by user, minute, search": """SELECT user, toMinute(time) AS m, search, count() AS c FROM hits
        GROUP BY user, m, search ORDER BY c DESC, user, m, search LIMIT 10""",
    "one user": "SELECT count(), max(time) FROM hits WHERE user = cityHash64(toUInt64(77), 'user')",
    "url like": "SELECT count() FROM hits WHERE url LIKE '%newsshop%'",
    "url like by search": f"""SELECT search, min(url), count() AS c {_SEARCHES}
        AND url LIKE '%newsshop%' GROUP BY search ORDER BY c DESC, search LIMIT 10""",
    "title like by search": f"""SELECT search, min(url), min(title), count() AS c,
        count(DISTINCT user) {_SEARCHES} AND title LIKE '%sunka%' AND url NOT LIKE '%.org/%'
        GROUP BY search ORDER BY c DESC, search LIMIT 10""",
    "whole rows": "SELECT * FROM hits WHERE url LIKE '%newsshop%' ORDER BY time, view_id LIMIT 10",
    "earliest searches": f"SELECT search {_SEARCHES} ORDER BY time, search LIMIT 10",
    "first searches": f"SELECT search {_SEARCHES} ORDER BY search LIMIT 10",
    "url length by site": """SELECT site, avg(length(url)) AS l, count() AS c FROM hits
        WHERE url != '' GROUP BY site HAVING c > 1000 ORDER BY l DESC, site LIMIT 25""",
    "referring hosts": r"""SELECT replaceRegexpOne(referer, '^https?://(?:www\\.)?([^/]+)/.*$',
        '\\1') AS host, avg(length(referer)) AS l, count() AS c, min(referer) FROM hits
        WHERE referer != '' GROUP BY host HAVING c > 1000 ORDER BY l DESC, host LIMIT 25""",
    "many sums": f"SELECT {', '.join(f'sum(width + {i})' for i in range(60))} FROM hits",
    "by engine and ip": f"""SELECT engine, ip, count() AS c, sum(is_refresh), avg(width)
        {_SEARCHES} GROUP BY engine, ip ORDER BY c DESC, engine, ip LIMIT 10""",
    "by view, filtered": f"""SELECT view_id, ip, count() AS c, sum(is_refresh), avg(width)
        {_SEARCHES} GROUP BY view_id, ip ORDER BY c DESC, view_id LIMIT 10""",
    "by view": """SELECT view_id, ip, count() AS c, sum(is_refresh), avg(width) FROM hits
        GROUP BY view_id, ip ORDER BY c DESC, view_id LIMIT 10""",
    "top urls": "SELECT url, count() AS c FROM hits GROUP BY url ORDER BY c DESC, url LIMIT 10",
    "by derived keys": """SELECT ip, ip - 1, ip - 2, ip - 3, count() AS c FROM hits
        GROUP BY ip, ip - 1, ip - 2, ip - 3 ORDER BY c DESC, ip LIMIT 10""",
    "a site's urls": f"""SELECT url, count() AS c FROM hits WHERE {_SITE} AND is_refresh = 0
        AND url != '' GROUP BY url ORDER BY c DESC, url LIMIT 10""",
    "a site's titles": f"""SELECT title, count() AS c FROM hits WHERE {_SITE} AND is_refresh = 0
        AND title != '' GROUP BY title ORDER BY c DESC, title LIMIT 10""",
    "a site's links": f"""SELECT url, count() AS c FROM hits WHERE {_SITE} AND is_link != 0
        GROUP BY url ORDER BY c DESC, url LIMIT 10 OFFSET 1000""",
    "a site's traffic": f"""SELECT source, engine, if(engine = 0 AND campaign = 0, referer, '')
        AS origin, url, count() AS c FROM hits WHERE {_SITE} AND is_refresh = 0
        GROUP BY ALL ORDER BY c DESC, source, engine, origin, url LIMIT 10 OFFSET 1000""",
    "a site's screens": f"""SELECT width, height, count() AS c FROM hits WHERE {_SITE}
        AND source IN (-1, 6) GROUP BY width, height ORDER BY c DESC, width LIMIT 10""",
    "a site's minutes": f"""SELECT toStartOfMinute(time) AS m, count() FROM hits WHERE {_SITE}
        AND is_refresh = 0 GROUP BY m ORDER BY m LIMIT 10 OFFSET 1000""",
    "distinct countries": "SELECT DISTINCT country FROM hits ORDER BY country",
    "by country and browser": """SELECT country, browser, count() AS c, avg(load_ms) FROM hits
        GROUP BY country, browser ORDER BY c DESC, country, browser LIMIT 10""",
    "revenue report": """SELECT is_refresh, is_link, sum(price), sum(price * (1 - discount)),
        sum(price * (1 - discount) * (1 + discount)), avg(price), avg(discount), count() FROM hits
        WHERE time < '2025-07-30 00:00:00' GROUP BY is_refresh, is_link ORDER BY ALL""",
    "revenue lost": """SELECT sum(price * discount) FROM hits WHERE time >= '2025-07-08 00:00:00'
        AND time < '2025-07-15 00:00:00' AND discount BETWEEN 0.05 AND 0.07 AND load_ms < 400""",
    "by goal": """SELECT goal, count() AS c FROM hits ARRAY JOIN goals AS goal
        GROUP BY goal ORDER BY c DESC, goal LIMIT 10""",
    "by age": "SELECT age, count(), avg(scroll) FROM hits GROUP BY age ORDER BY age",
    "full sort": "SELECT view_id FROM hits ORDER BY load_ms, view_id LIMIT 10 OFFSET 900000",
    "rank in visit": """SELECT sum(n) FROM (SELECT row_number() OVER (PARTITION BY user
        ORDER BY time) AS n FROM hits WHERE site < 4)""",
}

_ESTIMATES = {
    "daily users": "SELECT day, uniq(user) FROM hits GROUP BY day ORDER BY day LIMIT 30",
    "load percentiles": """SELECT is_link, quantilesTDigest(0.5, 0.9)(load_ms) FROM hits
        GROUP BY is_link ORDER BY is_link""",
}


def suite(size: Size) -> Suite:
    """Returns the queries on the table hits."""
    queries = [Query(name, sql) for name, sql in _QUERIES.items()]
    queries += [Query(name, sql, Check.ESTIMATE) for name, sql in _ESTIMATES.items()]
    any_groups = "SELECT user, search, count() FROM hits GROUP BY user, search LIMIT 10"
    queries.append(Query("any ten groups", any_groups, Check.ROW_COUNT))
    return Suite([sql_hits.table(size.rows)], queries)
