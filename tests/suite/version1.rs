//! The projects in `tests/version1` use every setting of format version 1, and never change.

use std::path::Path;

use rowsmith::Project;

use crate::support::{Folder, files_in};

fn copied() -> Folder {
    let folder = Folder::new();
    for (name, bytes) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version1")) {
        folder.write(&name, bytes);
    }
    folder
}

#[test]
fn it_runs() {
    let folder = copied();
    folder.run("run files.ron").ok();
    let tables = folder.names(".").into_iter().find(|name| name.starts_with("tables-")).unwrap();
    assert_eq!(folder.read(&format!("{tables}/orders.json")), folder.read("expected.json"));
    assert!(folder.path("done/every_setting.json").exists());
}

#[test]
fn each_opens_and_is_saved_whole() {
    let folder = copied();
    let words = |text: &str| -> std::collections::BTreeSet<String> {
        text.split(|it: char| !it.is_alphanumeric()).map(str::to_owned).collect()
    };
    for name in ["files.ron", "http.ron", "mail.ron", "upstream.ron"] {
        let saved = Project::load(folder.path(name)).unwrap().to_string();
        assert_eq!(saved.parse::<Project>().unwrap().to_string(), saved);
        let lost: Vec<_> = words(&folder.read(name)).difference(&words(&saved)).cloned().collect();
        assert!(lost.is_empty(), "{name} lost {lost:?}");
    }
}
