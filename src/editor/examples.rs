//! The example projects that are built into the binary.

pub struct ExampleProject {
    pub title: &'static str,
    pub about: &'static str,
    pub project: &'static str,
    pub sample_name: &'static str,
    pub sample: &'static str,
}

macro_rules! example {
    ($title:literal, $about:literal, $name:literal, $sample:literal) => {
        ExampleProject {
            title: $title,
            about: $about,
            project: include_str!(concat!("../../projects/", $name, "/", $name, ".ron")),
            sample_name: $sample,
            sample: include_str!(concat!("../../projects/", $name, "/", $sample)),
        }
    };
}

pub static EXAMPLES: [ExampleProject; 5] = [
    example!(
        "Orders",
        "Three levels of tables, with charges hoisted into columns",
        "orders",
        "orders.json"
    ),
    example!(
        "Sensor readings",
        "JSON Lines, name and value pairs, and JSON in a string",
        "readings",
        "readings.jsonl"
    ),
    example!("Catalogue", "A tree of any depth in one table", "catalogue", "catalogue.json"),
    example!(
        "Exchange rates",
        "Rows under a header, and an object keyed by ids",
        "rates",
        "rates.json"
    ),
    example!("ERP import", "Formulas, a filter and a lookup of codes", "erp", "web-orders.json"),
];
