//! How a service's pages follow each other.

use eframe::egui::Ui;

use super::form;
use super::web_inputs::{PathBoxes, variant};
use crate::path::Path;
use crate::project::Paging;

/// `suffix` tells the labels of a step's paging from those of the source's.
pub fn ui(ui: &mut Ui, paths: &mut PathBoxes, suffix: &str, paging: &mut Paging) {
    let label = |name: &str| format!("{name}{suffix}");
    let cursor = || "cursor".to_owned();
    let variants = [
        (Paging::Auto, "As the answers show"),
        (Paging::Off, "One page only"),
        (Paging::NextUrl { path: Path::default() }, "Next URL in the body"),
        (Paging::Cursor { path: Path::default(), parameter: cursor() }, "Cursor in the body"),
        (Paging::HeaderCursor { header: String::new(), parameter: cursor() }, "Cursor in a header"),
        (Paging::by_offset("offset", None, None), "Offset"),
        (Paging::by_page("page", 1, None), "Page number"),
    ];
    variant(ui, &label("Paging"), paging, &variants);
    match paging {
        Paging::Auto | Paging::Off => {}
        Paging::NextUrl { path } | Paging::Cursor { path, .. } => {
            paths.required(ui, &label("Found at"), path, "meta/next");
        }
        Paging::HeaderCursor { header, .. } => {
            form::text(ui, &label("Header"), header, "X-Next-Cursor");
        }
        Paging::Offset { records, .. } | Paging::Page { records, .. } => {
            paths.optional(ui, &label("Records at"), records, "The page's likeliest list");
        }
    }
    if let Some(parameter) = paging.parameter_mut() {
        form::text(ui, &label("Parameter"), parameter, "");
    }
    if let Paging::Offset { first, .. } = paging {
        form::optional_number(ui, &label("First offset"), first, "0");
    }
    if let Paging::Page { first, .. } = paging {
        let saved = first.to_string();
        let mut choices = vec![(1, "1"), (0, "0")];
        // Detection saves the page that its URL began at, which may be any.
        if *first > 1 {
            choices.push((*first, &saved));
        }
        form::choice(ui, &label("First page"), first, &choices);
    }
    if let Paging::Offset { end_status, inexact_total, .. }
    | Paging::Page { end_status, inexact_total, .. } = paging
    {
        form::optional_number(
            ui,
            &label("Status past the end"),
            end_status,
            "None, or such as 404",
        );
        form::tick(ui, &label("The stated total is not exact"), inexact_total);
    }
}
