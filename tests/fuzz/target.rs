//! Fuzz targets for the path and formula parsers, the project loader and the chunk cutter. See `tests/fuzz/run`.

#![no_main]

use std::sync::LazyLock;

use rowsmith::{Control, Project, Reader};

const SAMPLE: &str = r#"{"a":[{"b":1,"c":[{"d":"x"},2,[3]],"e":"{\"f\":1}"},null],"g":{"h":true}}"#;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("TARGET").expect("set TARGET"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match (&TARGET[..], str::from_utf8(bytes)) {
    ("path", Ok(path)) => {
        for (list, field) in [("/a[]", path), (path, "b")] {
            project(&format!(
                "Project(version:1,transactions:[(name:\"t\",path:{list:?},fields:[(name:\"f\",path:{field:?})])])"
            ));
        }
    }
    ("formula", Ok(formula)) => project(&format!(
        r#"Project(version:1,lookups:[(name:"l",codes:{{"1":"x"}})],transactions:[(name:"t",path:"/a[]",
        fields:[(name:"b",path:"b",type:Integer),(name:"e",path:"e"),(name:"f",formula:{formula:?})],
        children:[(name:"c",path:"c[]",fields:[(name:"d",path:"d")])])])"#
    )),
    ("project", Ok(text)) => project(text),
    ("cutter", _) => cutter(bytes),
    _ => {}
});

/// What loads is saved as itself, and runs without a panic.
fn project(text: &str) {
    match text.parse::<Project>() {
        Ok(project) => {
            let saved = project.to_string();
            assert_eq!(saved.parse::<Project>().expect(&saved).to_string(), saved);
            if !saved.contains("preprocessor") {
                rows(SAMPLE.as_bytes(), project, 16);
            }
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

/// The size of chunks changes neither the rows nor what is accepted.
fn cutter(bytes: &[u8]) {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| {
        r##"Project(version: 1, on_new_field: Ignore, transactions: [
            (name: "t", path: "/a[]", fields: [(name: "v", path: ".", type: Json), (name: "i", path: "#index")]),
            (name: "u", path: "/g{}", fields: [(name: "k", path: "#key"), (name: "v", path: ".", type: Json)])])"##
            .parse()
            .expect("a valid project")
    });
    let small = 1 + bytes.len() % 23;
    assert_eq!(rows(bytes, PROJECT.clone(), small), rows(bytes, PROJECT.clone(), 1 << 16));
}

fn rows(json: &[u8], project: Project, chunk_bytes: usize) -> Option<Vec<String>> {
    let control = Control::default().with_threads(1).with_chunk_bytes(chunk_bytes);
    let rows = Reader::from_bytes(json).project(project).control(control).rows().ok()?;
    let mut rows: Vec<_> = rows.collect::<Result<_, _>>().ok()?;
    rows.sort_by(|one, other| one.table().cmp(other.table()));
    Some(rows.iter().map(|row| format!("{:?}", row.values().collect::<Vec<_>>())).collect())
}
