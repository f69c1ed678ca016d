//! The `Link` header of RFC 8288.

pub struct NextLink<'a> {
    pub target: &'a str,
    /// Some services link on from every page, and tell the last by `results="false"`.
    pub has_results: bool,
}

/// The first link with the relation `next` that is about the response itself.
pub fn next(mut header: &str, is_own_anchor: impl Fn(&str) -> bool) -> Option<NextLink<'_>> {
    loop {
        let (target, mut rest) = header.split_once('<')?.1.split_once('>')?;
        let (mut relations, mut is_about_another, mut has_results) = (None, false, true);
        while let Some(parameter) = rest.trim_start().strip_prefix(';') {
            let (name, after) =
                parameter.split_at(parameter.find(['=', ';', ',']).unwrap_or(parameter.len()));
            let value;
            (value, rest) = after
                .strip_prefix('=')
                .map_or((String::new(), after), |after| parameter_value(after.trim_start()));
            is_about_another |=
                name.trim().eq_ignore_ascii_case("anchor") && !is_own_anchor(&value);
            if name.trim().eq_ignore_ascii_case("results") && value.trim() == "false" {
                has_results = false;
            }
            // Section 3.3: only the first `rel` counts.
            relations = relations.or(name.trim().eq_ignore_ascii_case("rel").then_some(value));
        }
        if !is_about_another
            && relations
                .is_some_and(|all| all.split_whitespace().any(|it| it.eq_ignore_ascii_case("next")))
        {
            return Some(NextLink { target: target.trim(), has_results });
        }
        header = rest;
    }
}

/// A token or a quoted string, and what follows it.
fn parameter_value(text: &str) -> (String, &str) {
    let Some(inside) = text.strip_prefix('"') else {
        let (token, rest) = text.split_at(text.find([';', ',']).unwrap_or(text.len()));
        return (token.to_owned(), rest);
    };
    let (mut value, mut characters) = (String::new(), inside.chars());
    while let Some(character) = characters.next().filter(|c| *c != '"') {
        value.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    (value, characters.as_str())
}
