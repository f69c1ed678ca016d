//! The keys that services use around their records, each spelled as `word` does.

/// A key without case or punctuation, so that `next_page` is `nextPage` and `@odata.nextLink`
/// is `odatanextlink`.
pub fn word(key: &str) -> String {
    let key = key.strip_prefix("hydra:").unwrap_or(key);
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Like `word`, for a header's name, without the prefixes that services put before it.
pub fn header_word(name: &str) -> String {
    let mut name = name;
    for prefix in ["x-", "ms-", "wp-", "pagination-"] {
        name = name.trim_start_matches(prefix);
    }
    word(name)
}

/// An object with one of these is a thing.
pub const IDS: &[&str] = &["id", "uuid", "guid"];
/// An object with one of these probably is.
pub const NAMES: &[&str] = &["name", "title", "slug", "sku", "label", "username"];

/// Lists of this name hold a page's records.
pub const RECORD_LISTS: &[&str] = &[
    "content",
    "data",
    "docs",
    "edges",
    "elements",
    "entries",
    "entry",
    "hits",
    "items",
    "list",
    "nodes",
    "objects",
    "records",
    "resources",
    "result",
    "results",
    "rows",
    "value",
    "values",
];
/// What has this name, or lies under it, only accompanies the records.
pub const SIDE_LISTS: &[&str] = &[
    "aggregations",
    "errors",
    "extensions",
    "facets",
    "included",
    "includes",
    "link",
    "linked",
    "links",
    "meta",
    "metadata",
    "schemas",
    "sort",
    "warnings",
];

/// True while more pages follow.
pub const MORE_FLAGS: &[&str] = &[
    "exceededtransferlimit",
    "hasmore",
    "hasmoreitems",
    "hasmorepages",
    "hasmoreresults",
    "hasnext",
    "hasnextpage",
    "istruncated",
    "more",
    "moreavailable",
    "moreitemsincollection",
    "morerecords",
    "moreresults",
];
/// True on the last page.
pub const END_FLAGS: &[&str] = &["endofstream", "islast", "islastpage", "last", "lastpage"];

/// These hold the next page's URL, however little it looks like one.
pub const LINKS: &[&str] = &[
    "afterurl",
    "nexthref",
    "nextlink",
    "nextpagelink",
    "nextpageuri",
    "nextpageurl",
    "nextrecordsurl",
    "nexturi",
    "nexturl",
    "odatanextlink",
];
/// These hold the URL in an object that stands for a link.
pub const TARGETS: &[&str] = &["href", "link", "uri", "url"];
/// These hold something about the next page, which may be its URL.
pub const NEXT: &[&str] = &[
    "aftercursor",
    "continuation",
    "continuationtoken",
    "lastevaluatedkey",
    "next",
    "nextcontinuationtoken",
    "nextcursor",
    "nextcursormark",
    "nextkey",
    "nextmarker",
    "nextoffset",
    "nextpage",
    "nextpagecursor",
    "nextpagetoken",
    "nextstart",
    "nexttoken",
    "paginationtoken",
];
/// So do these, where they hold what looks like a token.
pub const MAYBE_NEXT: &[&str] = &["after", "continue", "cursor", "offset", "pagetoken"];

pub const OFFSETS: &[&str] = &["offset", "skip", "start", "startat", "startindex"];
pub const PAGE_NUMBERS: &[&str] = &["currentpage", "page", "pageindex", "pageno", "pagenumber"];
pub const PAGE_SIZES: &[&str] =
    &["itemsperpage", "limit", "maxresults", "pagelen", "pagesize", "perpage"];
pub const PAGE_COUNTS: &[&str] =
    &["lastpage", "nbpages", "numpages", "pagecount", "pages", "totalpages"];
pub const TOTALS: &[&str] = &[
    "numfound",
    "total",
    "totalcount",
    "totalelements",
    "totalentries",
    "totalhits",
    "totalitems",
    "totalrecords",
    "totalresults",
    "totalrows",
    "totalsize",
];

/// These tell how a request went.
pub const OUTCOMES: &[&str] = &[
    "code",
    "detail",
    "error",
    "errorcode",
    "errormessage",
    "errormessages",
    "errors",
    "message",
    "msg",
    "ok",
    "reason",
    "status",
    "statuscode",
    "success",
];
/// These describe an answer, whatever it is about.
const ABOUT_ANSWERS: &[&str] = &[
    "apiversion",
    "count",
    "done",
    "etag",
    "expand",
    "generated",
    "generatedat",
    "href",
    "kind",
    "object",
    "odatacontext",
    "odatacount",
    "requestid",
    "self",
    "size",
    "timestamp",
    "took",
    "url",
    "version",
];

/// Whether an object of this name gathers what is said about paging.
pub fn is_holder(word: &str) -> bool {
    ["attr", "cursor", "cursors", "info", "link", "links", "navigation", "view"].contains(&word)
        || ["next", "nextpage"].contains(&word)
        || word.starts_with("pag")
        || ["meta", "metadata", "pagination", "paging"].iter().any(|end| word.ends_with(end))
}

/// Whether the key can tell of nothing but a further page, whatever stands around it.
pub fn is_sure_marker(word: &str) -> bool {
    word.starts_with("hasmore") || ["hasnextpage", "nextcursor", "nextpagetoken"].contains(&word)
}

/// Whether the key describes the page or the answer, as opposed to a thing or a failure.
pub fn is_about_page(word: &str) -> bool {
    let lists =
        [MORE_FLAGS, END_FLAGS, MAYBE_NEXT, NEXT, OFFSETS, PAGE_SIZES, TOTALS, ABOUT_ANSWERS];
    lists.iter().any(|list| list.contains(&word))
        || is_holder(word)
        || ["next", "prev", "cursor"].iter().any(|part| word.contains(part))
        || PAGE_NUMBERS.contains(&word)
        || PAGE_COUNTS.contains(&word)
}

/// Whether the key can stand in an answer that is nothing but a wrapping for its lists.
pub fn is_wrapping(word: &str) -> bool {
    is_about_page(word) || OUTCOMES.contains(&word)
}
