//! The library's reader.

use rowsmith::arrow_array::cast::AsArray;
use rowsmith::arrow_array::types::Decimal128Type;
use rowsmith::{Project, Reader, Value, jiff};

#[test]
fn rows_are_typed() {
    let json = r#"[{"i":1,"d":-2.50,"f":1e3,"b":true,"day":"1880-01-02","t":"10:20:30.5","at":"1969-12-31T23:00:00.25+05:30","s":"é","n":null,"l":[7]}]"#;
    let rows: Vec<_> =
        Reader::from_reader(json.as_bytes()).rows().unwrap().map(Result::unwrap).collect();
    let expected = [
        Value::Integer(1),
        Value::Integer(1),
        Value::Decimal { digits: -25, scale: 1 },
        Value::Float(1000.0),
        Value::Boolean(true),
        Value::Date(jiff::civil::date(1880, 1, 2)),
        Value::Time(jiff::civil::time(10, 20, 30, 500_000_000)),
        Value::Timestamp("1969-12-31T17:30:00.25Z".parse().unwrap()),
        Value::Text("é"),
        Value::Null,
    ];
    assert_eq!(rows[0].values().collect::<Vec<_>>(), expected);
    assert_eq!(
        (rows.len(), rows[1].table(), rows[1].get("value"), rows[1].get("none")),
        (2, "l", Some(Value::Integer(7)), None)
    );
}

#[test]
fn a_project_gives_batches_and_its_errors_end_the_stream() {
    let project: Project = r#"Project(version: 1, transactions: [(name: "t", fields: [(name: "Sum", path: "a/b", type: Decimal, digits: (5, 2))])])"#.parse().unwrap();
    let read = |json| {
        Reader::from_text(json)
            .project(project.clone())
            .batches()
            .unwrap()
            .collect::<Result<Vec<_>, _>>()
    };
    assert_eq!(
        read(r#"{"a":{"b":1.5}}"#).unwrap()[0].1["Sum"].as_primitive::<Decimal128Type>().value(0),
        150
    );
    assert_eq!(
        read("\n{\"a\":{\"b\":1.555}}").unwrap_err().location().map(|at| (at.line, at.column)),
        Some((2, 11))
    );
    assert!(read(r#"{"a":{"b":1,"c":2}}"#).unwrap_err().message().contains("left behind at /a/c"));
}

#[test]
fn an_endless_stream_is_read_as_far_as_it_is_wanted() {
    let project =
        r#"Project(version: 1, transactions: [(name: "t", fields: [(name: "v", path: ".")])])"#
            .parse()
            .unwrap();
    struct Lines;
    impl std::io::Read for Lines {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            for (index, byte) in buffer.iter_mut().enumerate() {
                *byte = if index % 2 == 1 { b'1' } else { b'\n' };
            }
            Ok(buffer.len())
        }
    }
    assert_eq!(
        Reader::from_reader(Lines)
            .project(project)
            .rows()
            .unwrap()
            .take(200_000)
            .filter(Result::is_ok)
            .count(),
        200_000
    );
}

/// For `tests/bench/run library FILE`. It prints figures, and has no time limit to pass.
#[test]
#[ignore = "a benchmark"]
fn library_benchmark() {
    let file = std::env::var("ROWSMITH_LARGE_SAMPLE").unwrap();
    let folder = crate::support::Folder::new();
    folder.run(&format!("detect {} -o p.ron", shlex::try_quote(&file).unwrap())).ok();
    let project = rowsmith::Project::load(folder.path("p.ron")).unwrap();
    let timed = |name: &str, count: &dyn Fn(Reader) -> usize| {
        let started = std::time::Instant::now();
        let rows = count(
            Reader::from_reader(std::fs::File::open(&file).unwrap()).project(project.clone()),
        );
        println!("{name}: {rows} rows in {:.2} s", started.elapsed().as_secs_f64());
        rows
    };
    let in_batches = timed("batches", &|it| {
        it.batches().unwrap().map(|batch| batch.unwrap().1.num_rows()).sum()
    });
    let one_by_one = timed("rows, every value read", &|it| {
        let mut rows = 0;
        for row in it.rows().unwrap() {
            for value in row.unwrap().values() {
                std::hint::black_box(value);
            }
            rows += 1;
        }
        rows
    });
    assert_eq!(in_batches, one_by_one);
}

#[test]
fn an_error_in_place_of_the_records_is_no_empty_night() {
    let project: Project = r#"Project(version: 1, on_new_field: Add, output: (allow_empty: true),
        transactions: [(name: "t", path: "/l[]", fields: [(name: "a", path: "a")])])"#
        .parse()
        .unwrap();
    let mut rows = Reader::from_text(r#"{"error":{"code":401}}"#).project(project).rows().unwrap();
    let error = rows.find_map(Result::err).expect("the stream must end with an error");
    assert!(error.message().contains("the entry point `/l[]`"), "{error}");
}

#[test]
fn a_path_gives_each_tables_schema_before_any_batch() {
    let folder = crate::support::Folder::new();
    folder.write("ships.yaml", "- {code: S1, calls: [{day: 2031-05-02}]}");
    let batches = Reader::from_path(folder.path("ships.yaml")).batches().unwrap();
    let schemas = batches.schemas().to_vec();
    let names: Vec<_> = schemas.iter().map(|table| (table.name(), table.parent())).collect();
    assert_eq!(names, [("ships", None), ("calls", Some("ships"))]);
    assert_eq!(schemas[1].columns().last(), Some(("day", rowsmith::Type::Date)));
    let given: Vec<_> = batches.map(|batch| batch.unwrap().1.schema()).collect();
    assert_eq!(given, [schemas[0].arrow(), schemas[1].arrow()]);

    let missing = Reader::from_path(folder.path("none.json")).rows().err().unwrap();
    assert!(missing.message().contains("none.json"), "{missing}");
}

#[test]
fn a_reporting_reader_gives_the_report_and_rejects_that_can_be_replayed() {
    let project: Project = r#"Project(version: 1, on_error: Reject,
        transactions: [(name: "t", fields: [(name: "n", path: "n", type: Integer)])])"#
        .parse()
        .unwrap();
    let read = |json: &str| Reader::from_text(json).project(project.clone());
    let json = r#"[{"n":1,"new":true},{"n":"two"}]"#;
    assert!(read(json).rows().unwrap().finish().unwrap_err().message().contains("does not fit"));

    let mut rows = read(json).reporting().rows().unwrap();
    assert_eq!(rows.by_ref().map(Result::unwrap).count(), 1);
    let outcome = rows.finish().unwrap();
    assert_eq!(outcome.report.rejected_records, 1);
    assert_eq!(outcome.report.left_behind[0].path, "/new");

    let mended = std::io::read_to_string(outcome.rejects()).unwrap().replace(r#":"two""#, ":2");
    let rows: Vec<_> = read(&mended).rows().unwrap().map(Result::unwrap).collect();
    assert_eq!(rows[0].get("n"), Some(Value::Integer(2)));
}
