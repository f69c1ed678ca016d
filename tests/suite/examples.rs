//! Each project in `projects/` gives its expected tables.

use std::path::Path;

use crate::support::{Folder, files_in};

#[test]
fn every_example_gives_its_tables_and_is_saved_as_it_stands() {
    let examples: Vec<_> =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("projects"))
            .unwrap()
            .collect();
    assert_eq!(examples.len(), 4);
    for example in examples.into_iter().map(|it| it.unwrap().path()) {
        let file = example.join(example.file_name().unwrap()).with_extension("ron");
        let folder = Folder::new();
        let project = shlex::try_quote(file.to_str().unwrap()).unwrap();
        folder.tables_of(&format!("run {project} --to out"), 0);
        assert_eq!(files_in(&folder.path("out")), files_in(&example.join("expected")), "{project}");
        folder.run(&format!("refresh {project}")).ok();
        assert_eq!(
            rowsmith::Project::load(&file).unwrap().to_string(),
            std::fs::read_to_string(&file).unwrap()
        );
    }
}
