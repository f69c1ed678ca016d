//! The `Link` header of RFC 8288.

pub struct NextLink {
    pub target: String,
    /// Some services link on from every page, and tell the last by `results="false"`.
    pub has_results: bool,
}

/// The first link with the relation `next` that is about the response itself.
pub fn next(header: &str, is_own_anchor: impl Fn(&str) -> bool) -> Option<NextLink> {
    let mut rest = header;
    loop {
        let (_, from_target) = rest.split_once('<')?;
        let (target, after_target) = from_target.split_once('>')?;
        rest = after_target;
        let mut relations = None;
        let mut is_about_another = false;
        let mut has_results = true;
        while let Some((name, value)) = take_parameter(&mut rest) {
            match &name.to_ascii_lowercase()[..] {
                // Section 3.3: only the first `rel` counts.
                "rel" if relations.is_none() => relations = Some(value),
                "anchor" if !is_own_anchor(&value) => is_about_another = true,
                "results" if value.trim() == "false" => has_results = false,
                _ => {}
            }
        }
        if !is_about_another
            && let Some(relations) = relations
            && relations.split_whitespace().any(|relation| relation.eq_ignore_ascii_case("next"))
        {
            return Some(NextLink { target: target.trim().to_owned(), has_results });
        }
    }
}

/// Takes `; name` or `; name=value` off the start of `rest`.
fn take_parameter<'a>(rest: &mut &'a str) -> Option<(&'a str, String)> {
    *rest = rest.trim_start().strip_prefix(';')?;
    let name = take_until(rest, &['=', ';', ',']).trim();
    let Some(from_value) = rest.strip_prefix('=') else { return Some((name, String::new())) };
    *rest = from_value.trim_start();
    Some((name, take_value(rest)))
}

/// Takes a token or a quoted string off the start of `rest`.
fn take_value(rest: &mut &str) -> String {
    let Some(inside) = rest.strip_prefix('"') else {
        return take_until(rest, &[';', ',']).to_owned();
    };
    let mut value = String::new();
    let mut characters = inside.chars();
    loop {
        match characters.next() {
            None | Some('"') => break,
            Some('\\') => value.extend(characters.next()),
            Some(character) => value.push(character),
        }
    }
    *rest = characters.as_str();
    value
}

fn take_until<'a>(rest: &mut &'a str, ends: &[char]) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    *rest = after;
    taken
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_link_is_found_among_others() {
        for (header, expected) in [
            ("</a>; rel=prev, < /b,c >; REL = \"last Next\"", Some(("/b,c", true))),
            (
                r#"</a>; title="\", </x>; rel=next"; rel=prev, </b>;flag;rel=next"#,
                Some(("/b", true)),
            ),
            (r#"</a>; rel="next"; results="false""#, Some(("/a", false))),
            (r#"</a>; rel=next; anchor="/other", </b>; rel=next; anchor="""#, Some(("/b", true))),
            ("</a>; rel=prev; rel=next", None),
            ("</a; rel=next", None),
        ] {
            let link = next(header, str::is_empty);
            assert_eq!(
                link.as_ref().map(|it| (&it.target[..], it.has_results)),
                expected,
                "{header}"
            );
        }
    }
}
