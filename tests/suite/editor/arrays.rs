//! The other choices for an array, each one step.

use super::Window;

/// The tables after choosing `items` from the menu of `transaction`.
#[track_caller]
fn chosen(json: &str, transaction: &str, items: &[&str]) -> (String, Window) {
    let mut window = Window::detected(json);
    window.right_click(&format!("Transaction {transaction}"));
    for item in items {
        window.click(item);
    }
    (window.tables(), window)
}

const TAGS: &str = r#"[{"t":["a","b"]},{"t":[]}]"#;

#[test]
fn one_column() {
    assert_eq!(
        chosen(TAGS, "t", &["JSON text in one column"]).0,
        "in:\n_id,t\n1,\"[\"\"a\"\",\"\"b\"\"]\"\n2,[]\n"
    );
    assert_eq!(
        chosen(TAGS, "t", &["Joined text in one column"]).0,
        "in:\n_id,t\n1,\"a, b\"\n2,\"\"\n"
    );
    assert_eq!(chosen(TAGS, "t", &["The number of items only"]).0, "in:\n_id,t_count\n1,2\n2,0\n");
    assert_eq!(chosen(TAGS, "t", &["The first item only"]).0, "in:\n_id,t\n1,a\n2,\n");
}

#[test]
fn repeated_parent_rows_and_back() {
    let (flat, mut window) = chosen(TAGS, "t", &["More rows, repeating the parent"]);
    assert_eq!(flat, "in:\n_id,t\n1,a\n1,b\n2,\n");
    window.right_click("Transaction t").click("A table of its own");
    assert_eq!(window.tables(), crate::support::converted(TAGS, ""));
}

#[test]
fn pairs_pivot_to_columns_and_new_names_join_them() {
    let json = r#"[{"attrs":[{"name":"hue","value":"red"},{"name":"kg","value":2},{"name":"tag","value":"x"},{"name":"tag","value":"y"}]}]"#;
    let (tables, mut window) =
        chosen(json, "attrs", &["A column for each value of", "A column for each value of name"]);
    assert_eq!(tables, "in:\n_id,attrs_hue,attrs_kg,attrs_tag\n1,red,2,\"x, y\"\n");
    window.saves("attrs[name='kg']/value\", type: Integer");
    window
        .folder
        .write("in.json", r#"[{"attrs":[{"name":"it's","value":true}]}]"#)
        .run("refresh p.ron --apply")
        .ok();
    assert_eq!(
        window.folder.tables_of("run p.ron", 0),
        "in:\n_id,attrs_hue,attrs_kg,attrs_tag,attrs_it's\n1,,,,true\n"
    );
}

#[test]
fn members_become_rows_and_columns_again() {
    let json = r#"[{"no":1,"tel":{"desk":"1","van":"2"}}]"#;
    let mut window = Window::detected(json);
    window.right_click("Name of tel_van").click("Turn the members of tel into rows");
    assert_eq!(
        window.tables(),
        "in:\n_id,no\n1,1\ntel:\n_parent_id,_index,key,value\n1,1,desk,1\n1,2,van,2\n"
    );
    window.right_click("Transaction tel").click("A column for each member");
    assert_eq!(window.tables(), "in:\n_id,no,tel_desk,tel_van\n1,1,1,2\n");
}

#[test]
fn mixed_records_split_by_a_field_and_a_new_kind_gets_its_own_table() {
    let json = r#"[{"kind":"cat","lives":9},{"kind":"dog","tricks":["sit"]},{"legs":0}]"#;
    let (tables, window) =
        chosen(json, "in", &["A table for each value of", "A table for each value of kind"]);
    assert_eq!(
        tables,
        "cat:\n_id,kind,lives\n1,cat,9\ndog:\n_id,kind\n1,dog\ndog_tricks:\n_parent_id,_index,value\n1,1,sit\nother:\n_id,legs\n1,0\n"
    );
    window
        .folder
        .write("in.json", r#"[{"kind":"cat"},{"kind":"eel","volts":5}]"#)
        .run("refresh p.ron --apply")
        .ok();
    assert!(window.folder.tables_of("run p.ron", 0).contains("eel:\nkind,volts\neel,5\n"));
}

#[test]
fn rows_get_a_column_per_position_or_per_name() {
    let json = r#"[["a","b"],["x","y","z"]]"#;
    assert_eq!(
        chosen(json, "in", &["A column for each position"]).0,
        "in:\n_id,column_1,column_2,column_3\n1,a,b,\n2,x,y,z\n"
    );
    assert_eq!(
        chosen(json, "in", &["Columns named by the first row"]).0,
        "in:\n_id,a,b,column_3\n1,x,y,z\n"
    );
}

#[test]
fn a_child_becomes_the_same_table_to_any_depth() {
    let (tables, _) = chosen(
        r#"[{"a":1,"sub":[{"b":2}]}]"#,
        "in",
        &["One table for the whole tree under", "One table for the whole tree under sub"],
    );
    assert_eq!(tables, "in:\n_id,_above_id,_depth,a,b\n1,,1,1,\n2,1,2,,2\n");
}

#[test]
fn json_in_a_string_opens_as_if_nested() {
    let mut window = Window::detected(r#"[{"s":"plain","p":"{\"id\":7,\"l\":[true]}"}]"#);
    window
        .right_click("Name of s")
        .click("Open the JSON in it as fields")
        .shows("holds no JSON")
        .click("OK");
    window.right_click("Name of p").click("Open the JSON in it as fields");
    assert_eq!(
        window.tables(),
        "in:\n_id,s,p_id\n1,plain,7\nl:\n_parent_id,_index,value\n1,1,true\n"
    );
}
