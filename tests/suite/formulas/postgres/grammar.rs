//! Random formulas of each type, as Rowsmith and as PostgreSQL spell them.
//!
//! In a form, `{t}` stands for a formula of that kind. `[ours¦theirs]` is where the manual lists a
//! difference, or an aggregate needs a subquery.

use fastrand::Rng;

struct Kind {
    letter: char,
    leaves: &'static str,
    forms: &'static str,
}

const KINDS: [Kind; 8] = [
    Kind {
        letter: 'i',
        leaves: "i; j; i; 0; 1; 2; 3; -2",
        forms: "{i} + {i} * i; {i} - {i} - 1; - {i}; abs({i}); {i} % nullif({i}, 0); mod({i}, 3); length({t}); \
            octet_length({t}); strpos({t}, {t}); position({t} IN {t}); ascii({t}) % 9; CAST({b} AS integer); \
            CAST(d AS integer) % 7; CAST(f AS integer); ({D} - {D}) % 40; regexp_count({t}, 'a+'); \
            [count(l.*)¦(SELECT count(*) FROM l WHERE parent = id)::integer]; \
            [count(DISTINCT l.q)¦(SELECT count(DISTINCT q) FROM l WHERE parent = id)::integer]; \
            [sum(l.q * i)¦(SELECT sum(q * i) FROM l WHERE parent = id)::integer]; \
            [max(l.q) FILTER (WHERE l.q < j)¦(SELECT max(q) FROM l WHERE parent = id AND q < j)]",
    },
    Kind {
        letter: 'd',
        leaves: "d; d; 0.5; -1.25; 10.00; CAST(j AS numeric)",
        forms: "{d} + {d}; {d} - {i} * {d}; {d} * d; - {d}; abs({d}); round({d}); round({d}, {i} % 4); \
            trunc({d}, {i} % 4); floor({d}); ceil({d}); trim_scale({d}); {d} % nullif({d}, 0); \
            div({d}, nullif({d}, 0)); CAST({d} AS numeric(30, 1)); CAST(sign({d}) AS numeric); \
            round({d}[¦::numeric(60, 20)] / nullif({d}, 0), 6); round({i}[¦::numeric(60, 20)] / 7, 3); \
            round(CAST({f} AS numeric), 5); round([avg(l.q)¦(SELECT avg(q) FROM l WHERE parent = id)], 4); \
            extract(year FROM {D}); extract(week FROM {D}); extract(isodow FROM {D}); extract(doy FROM {T}); \
            extract(quarter FROM {T}); extract(dow FROM {T}); extract(isoyear FROM {D}); \
            trim_scale(extract(second FROM {T})); trim_scale(extract(epoch FROM {T})); \
            extract(day FROM {v}); trim_scale(extract(epoch FROM {v}))",
    },
    Kind {
        letter: 'f',
        leaves: "f; CAST(i AS float)",
        forms: "{f} + {f}; {f} * f - {i}; {f} / 4; sqrt(abs({f})); round({f}); floor({f}); ceil({f}); trunc({f})",
    },
    Kind {
        letter: 't',
        leaves: "s; u; s; CAST('a' AS text); CAST('' AS text); CAST('b é' AS text); CAST(' ' AS text)",
        forms: "{t} || {t}; {t} || {i}; {d} || {t}; concat({t}, {i}, {t}); concat_ws({t}, {t}, {d}); lower({t}); \
            upper({t}); initcap({t}); trim({t}); btrim({t}, {t}); ltrim({t}, {t}); rtrim({t}, 'a '); \
            trim(LEADING 'a' FROM {t}); lpad({t}, {i} % 12, {t}); rpad({t}, {i} % 12); left({t}, {i}); \
            right({t}, {i}); substr({t}, {i}); substr({t}, {i}, abs({i})); substring({t} FROM {i} FOR 2); \
            overlay({t} PLACING {t} FROM abs({i}) + 1); split_part({t}, {t}, nullif({i}, 0)); \
            replace({t}, {t}, {t}); translate({t}, {t}, {t}); repeat({t}, {i} % 3); reverse({t}); md5({t}); \
            format('%s=%s', {t}, {i}); regexp_replace({t}, '(a+)(.)', '\\2\\1', 'g'); \
            regexp_replace({t}, 'b*', '-', 'gi'); regexp_substr({t}, '\\w+'); substring({t} FROM 'a(.)'); \
            CAST({d} AS text); CAST({b} AS text); CAST({D} AS text); CAST({v} AS text); CAST({t} AS varchar(3)); \
            to_char({T}, 'Dy DD Mon YYYY HH12:MI:SS.MS AM'); to_char({D}, 'FMMonth IYYY-IW-ID Q DDD D Day'); \
            to_char(d, '9,990.00'); to_char(d, 'FMS0999.99'); to_char(j, '999')",
    },
    Kind {
        letter: 'b',
        leaves: "b; b; true; false",
        forms: "{b} AND {b}; {b} OR {b} AND NOT {b}; NOT {i} = {i}; {i} < {d}; {d} >= {d}; {f} > {i}; {t} <= {t}; \
            {t} <> {t}; {D} < {T}; {T} = {T}; {v} > {v}; {t} IS NULL; {i} + 1 IS NOT NULL; {b} IS TRUE; \
            {b} IS NOT FALSE; {i} IS DISTINCT FROM {i}; {t} IS NOT DISTINCT FROM {t}; {i} IN ({i}, {d}, 2); \
            {t} NOT IN ({t}, 'a'); {i} BETWEEN {i} AND {d}; {D} NOT BETWEEN {D} AND '2020-01-01'; {t} LIKE {t}; \
            {t} NOT LIKE '%' || {t} || '_%'; {t} ILIKE '%a_'; {t} ~ '^a.*b'; {t} !~* 'å|b$'; starts_with({t}, {t}); \
            [bool_or(l.q > i)¦(SELECT bool_or(q > i) FROM l WHERE parent = id)]",
    },
    Kind {
        letter: 'D',
        leaves: "dd; dd; date '2024-02-29'",
        forms: "{D} + {i}; {D} - {i}; CAST({T} AS date); CAST(date_trunc('week', {D}) AS date); \
            CAST({T} AT TIME ZONE 'America/New_York' AS date); CAST({D} + {v} AS date); \
            make_date(2020 + {i} % 9, 2, 28); to_date(to_char({D}, 'DD/MM/YYYY'), 'DD/MM/YYYY')",
    },
    Kind {
        letter: 'T',
        leaves: "ts; ts; timestamptz '2031-03-30T02:30:00Z'; timestamptz '2030-10-27T02:30:00Z'",
        forms: "{T} + {v}; {T} - {v}; CAST({D} AS timestamptz); date_trunc('quarter', {T}); date_trunc('hour', {T}); \
            date_trunc('day', {T}, 'Asia/Kolkata'); CAST({T} AS timestamp) AT TIME ZONE 'Europe/Oslo'; \
            CAST({T} AT TIME ZONE 'Australia/Sydney' AS timestamptz); to_timestamp({i} * 100000)",
    },
    Kind {
        letter: 'v',
        leaves: "interval '1 month'; interval '-36 hours'; interval '1 year 2 days 00:00:03.5'",
        forms: "{v} + {v}; {v} - {v}; - {v}; {v} * i; {v} / 4; {T} - {T}; age({T}, {T})",
    },
];

/// `{_}` is the kind itself.
const FORMS_OF_ANY_KIND: &str = "coalesce({_}, {_}); nullif({_}, {_}); least({_}, {_}); greatest({_}, {_}); \
    CASE WHEN {b} THEN {_} WHEN {b} THEN {_} END; CASE {i} WHEN {i} THEN {_} ELSE {_} END";

/// Only the outermost form may fail, since the order of evaluation is not promised.
const WHOLE: &str = "{i}; {d}; {d}; {t}; {t}; {t}; {b}; {b}; {D}; {v}; to_char({T}, 'YYYY-MM-DD HH24:MI:SS.US'); \
    j % i; CAST(s AS integer); CAST(d AS numeric(3, 1)); substr(s, i, j); make_date(2031, i, j); \
    split_part(s, 'a', i); CAST(j AS bigint) * 922337203685477580";

pub fn formula(rng: &mut Rng) -> (String, String) {
    let depth = rng.usize(1..4);
    let form = pick(rng, WHOLE);
    let text = format!("coalesce(CAST({} AS text), 'NULL')", expand(rng, form, depth));
    (side(&text, 0), side(&text, 1))
}

fn pick(rng: &mut Rng, list: &'static str) -> &'static str {
    rng.choice(list.split("; ").collect::<Vec<_>>()).unwrap()
}

fn expand(rng: &mut Rng, form: &str, depth: usize) -> String {
    let mut parts = form.split('{');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let kind = KINDS.iter().find(|kind| part.starts_with(kind.letter)).unwrap();
        let forms = match rng.usize(..8) {
            _ if depth == 0 => kind.leaves,
            0 => kind.leaves,
            1 => FORMS_OF_ANY_KIND,
            _ => kind.forms,
        };
        let inner = pick(rng, forms).replace("{_}", &format!("{{{}}}", kind.letter));
        text += &format!("({}){}", expand(rng, &inner, depth.saturating_sub(1)), &part[2..]);
    }
    text
}

fn side(text: &str, number: usize) -> String {
    let parts = text.split(['[', ']']).enumerate();
    parts
        .map(|(at, part)| if at % 2 == 0 { part } else { part.split('¦').nth(number).unwrap() })
        .collect()
}
