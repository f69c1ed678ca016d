//! Failures that a service tells of in an answer whose status is a success.

use super::keys;
use super::neighbours::beside;
use super::page::{Page, PageNode};
use super::records::Records;
use super::standing::Standing;
use crate::base::error::{Error, Result};
use crate::project::Errors;
use crate::source::http::answer::excerpt;
use crate::value::Kind;

/// Fails with the service's own words if the page tells of a failure. `follows_page` says that
/// the answer was asked for as a further page of records, so that it cannot be a single thing.
pub fn check(
    page: &mut Page,
    records: Option<&Records>,
    errors: &Errors,
    follows_page: bool,
) -> Result<()> {
    let (complaint, help) = match errors {
        Errors::Off => return Ok(()),
        Errors::At { path } => {
            let mut found = page.select_setting(path).into_iter().map(|token| page.node(token));
            (found.find(|it| !it.is_nothing() && it.json() != "0"), None)
        }
        Errors::Auto => (
            usual_complaint(page, records, follows_page),
            Some(
                "if that is data, set `errors: Off` in the source, or pass `--service-errors off`",
            ),
        ),
    };
    let Some(complaint) = complaint else { return Ok(()) };
    let mut words = vec![format!("{}: {}", complaint.key(), complaint.json())];
    for other in page.root().members().filter(|it| it.token != complaint.token) {
        if keys::OUTCOMES.contains(&&*other.word()) && !other.is_nothing() {
            words.push(format!("{}: {}", other.key(), other.json()));
        }
    }
    let error = Error::new(format!(
        "{} tells of a failure: {}",
        page.name,
        excerpt(words.join(", ").as_bytes())
    ));
    Err(error.with_any_help(help))
}

fn usual_complaint<'a>(
    page: &'a Page,
    records: Option<&Records>,
    follows_page: bool,
) -> Option<PageNode<'a>> {
    let root = page.root();
    // The result of a build or a check has `success` and `errors` too, among keys of its own.
    let is_wrapping = follows_page
        || match records {
            Some(_) if Standing::of(page, records) == Standing::Page => true,
            _ => root.members().all(|it| {
                let word = it.word();
                keys::is_wrapping(&word)
                    || it.is_nothing()
                    || word == "data"
                    || word == "extensions"
            }),
        };
    let is_refusal =
        ["ok", "success"].iter().any(|key| root.get(key).and_then(PageNode::flag) == Some(false))
            && root.get("error").is_some_and(|error| !error.is_nothing())
            && !root.has_id();
    if !is_wrapping && !is_refusal {
        return None;
    }
    let has_records = records.is_some_and(|records| records.count > 0);
    // Taken for the end, such a page would cut the run short, so it is looked at more closely.
    let is_suspect = follows_page && !has_records;
    let mut members = Vec::from_iter(root.members());
    if is_suspect {
        let around = beside(page, records, |it| keys::is_holder(&it.word()));
        members.extend(around.iter().map(|it| it.node));
    }
    members.into_iter().find(|member| {
        let is_the_records = records.is_some_and(|records| member.contains(records.list));
        let says_something = !member.is_nothing() && member.number().is_none();
        let text = || member.text().unwrap_or_default().to_lowercase();
        match &member.word()[..] {
            _ if is_the_records => false,
            "ok" | "success" => member.flag() == Some(false),
            "errors" | "errormessages" => says_something,
            // Some services have an `error` in every answer, which then says "OK" or has the code 0.
            "error" if member.kind() == Kind::Boolean => says_something,
            "error" => says_something && !has_records && !is_all_clear(*member),
            "errormessage" if is_suspect => says_something && !is_all_clear(*member),
            "status" if is_suspect => {
                ["error", "fail", "invalid", "denied"].iter().any(|word| text().contains(word))
            }
            "status" => matches!(&text()[..], "error" | "fail"),
            _ => false,
        }
    })
}

fn is_all_clear(error: PageNode) -> bool {
    let says_ok = |node: PageNode| {
        node.text().is_some_and(|text| matches!(&text.to_lowercase()[..], "ok" | "success"))
    };
    // The code 0 alone proves nothing: it is also that of an exception that was given none.
    let is_clear = |node: PageNode| node.is_nothing() || node.number() == Some(0) || says_ok(node);
    says_ok(error)
        || error.get("code").is_some_and(says_ok)
        || (error.is_object() && error.members().all(is_clear))
}
