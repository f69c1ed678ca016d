//! The source `File`: a list of places, each of which is opened in its own way.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::inputs::Unfetched;
use super::moving::PlannedMove;
use super::{Inputs, Opening, files};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::features::with_feature;
use crate::base::place::Place;
use crate::project::{Consumption, Project};

/// `places` and `move_to` have been expanded. Relative paths start at `folder`.
pub fn open(
    project: &Project,
    places: &[String],
    move_to: Option<&str>,
    folder: &Path,
    opening: &Opening,
    control: &Control,
) -> Result<Inputs> {
    let inputs = if places.iter().any(|place| Place::parse(place).is_http()) {
        fetched_in_turn(project, places, folder, opening, control)?
    } else {
        // Listed at once, so that their size is known.
        Inputs::listed(files::expand(places, folder, &project.reading)?, &project.reading)
    };
    let Some(move_to) = move_to else { return Ok(inputs) };
    let planned = PlannedMove::new(inputs.files(), folder.join(move_to))?;
    Ok(inputs.consumed_by(Consumption::MovesFiles, || planned.carry_out()))
}

fn fetched_in_turn(
    project: &Project,
    places: &[String],
    folder: &Path,
    opening: &Opening,
    control: &Control,
) -> Result<Inputs> {
    let mut parts: Vec<Unfetched> = Vec::new();
    let mut all_files = Vec::new();
    let mut seen = HashSet::<PathBuf>::default();
    for place in places {
        if let Place::Http(url) = Place::parse(place) {
            parts.push(with_feature!(
                "http",
                super::http::pages_at(url, project, opening, control)
            )?);
            continue;
        }
        let mut inputs = files::expand(std::slice::from_ref(place), folder, &project.reading)?;
        // As without URLs, a file that two paths name is read once.
        inputs.retain(|input| input.file.as_ref().is_none_or(|file| !seen.contains(file)));
        for file in inputs.iter().filter_map(|input| input.file.as_ref()) {
            seen.insert(file.clone());
            all_files.push(file.clone());
        }
        parts.push(Box::new(inputs.into_iter().map(Ok)));
    }
    Ok(Inputs::fetched(parts.into_iter().flatten(), None, &project.reading).made_from(all_files))
}
