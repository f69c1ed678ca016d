//! Each project in `projects/` gives its expected tables.

use std::path::Path;

use jiff::Timestamp;

use crate::support::{Folder, files_in};

/// A last cell that holds a time of the run itself is given as `{run}`.
fn without_run_time(table: &[u8], started: Timestamp) -> Vec<u8> {
    let mut steady = String::new();
    for line in str::from_utf8(table).unwrap().split_inclusive('\n') {
        let last = line.trim_end().rsplit(',').next().unwrap();
        let run = started.as_second()..=Timestamp::now().as_second();
        let is_of_run = last.parse::<Timestamp>().is_ok_and(|time| run.contains(&time.as_second()));
        steady += &if is_of_run { line.replace(last, "{run}") } else { line.to_owned() };
    }
    steady.into_bytes()
}

#[test]
fn every_example_gives_its_tables_and_is_saved_as_it_stands() {
    let examples: Vec<_> =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("projects"))
            .unwrap()
            .collect();
    assert_eq!(examples.len(), 5);
    for example in examples.into_iter().map(|it| it.unwrap().path()) {
        let file = example.join(example.file_name().unwrap()).with_extension("ron");
        let folder = Folder::new();
        let project = shlex::try_quote(file.to_str().unwrap()).unwrap();
        for pieces in ["", "--chunk-bytes 7 --threads 3"] {
            let started = Timestamp::now();
            folder.run(&format!("run {project} --to out {pieces}")).ok();
            let mut tables = files_in(&folder.path("out"));
            for table in tables.values_mut() {
                *table = without_run_time(table, started);
            }
            assert_eq!(tables, files_in(&example.join("expected")), "{project}");
        }
        folder.run(&format!("refresh {project}")).ok();
        assert_eq!(
            rowsmith::Project::load(&file).unwrap().to_string(),
            std::fs::read_to_string(&file).unwrap()
        );
    }
}
