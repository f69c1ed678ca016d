//! What people who come from other tools expect, on documents of the shapes that they know.

use crate::support::{Folder, converted, types};

const EXPORT: &str = r#"{"sentOn":"2031-01-09T06:30:00Z","loans":[{"loanId":"L-77","branch":"north",
    "member":{"card":"00912","town":"Hull"},"books":[{"no":1,"days":14,"mark":"823/A"}],
    "fees":[{"kind":"Late","amount":3.00},{"kind":"Post","amount":1.20},{"kind":"Lost","amount":9.99}]}]}"#;

#[test]
fn iman_objects_fold_and_arrays_become_children() {
    let expected = "books:\n_parent_id,_index,no,days,mark\n1,1,1,14,823/A\nfees:\n_parent_id,_index,kind,amount\n1,1,Late,3.00\n1,2,Post,1.20\n1,3,Lost,9.99\n\
        loans:\n_id,loanId,branch,member_card,member_town\n1,L-77,north,00912,Hull\n";
    assert_eq!(converted(EXPORT, "--entry /loans"), expected);
}

#[test]
fn iman_hoisting_absolute_fields_and_the_input_file() {
    let folder = Folder::with(EXPORT);
    folder.run("detect in.json --entry /loans --exclude loans/books,loans/member -o p.ron").ok();
    let review = folder.run("hoist p.ron fees").ok().out;
    assert!(review.contains("fees_3_amount") && review.contains("FORCE"), "{review}");
    let added = r#"(name: "sentOn", path: "sentOn", relative: false), (name: "SYS.INPUTFILE", path: "any"), (name: "loanId""#;
    folder.replace("p.ron", r#"(name: "loanId""#, added);
    let expected = "loans:\n_id,sentOn,SYS.INPUTFILE,loanId,branch,fees_1_kind,fees_1_amount,fees_2_kind,fees_2_amount,fees_3_kind,fees_3_amount\n\
        1,2031-01-09T06:30:00Z,in.json,L-77,north,Late,3.00,Post,1.20,Lost,9.99\n";
    assert_eq!(folder.tables_of("run p.ron", 0), expected);
}

#[test]
fn yres_finds_the_collection() {
    let two = r#"[{"no":1,"tree":"Ash"},{"no":2,"tree":"Elm"}]"#;
    assert_eq!(
        converted(&format!(r#"{{"status":"ok","data":{two}}}"#), ""),
        "data:\n_document,no,tree\n1,1,Ash\n1,2,Elm\ndocument:\n_document,status\n1,ok\n"
    );
    assert_eq!(converted(two, ""), "in:\nno,tree\n1,Ash\n2,Elm\n");
    for entry in ["", "--entry reply.body.trees", "--entry $.reply.body.trees"] {
        assert_eq!(
            converted(&format!(r#"{{"reply":{{"body":{{"trees":{two}}}}}}}"#), entry),
            "trees:\nno,tree\n1,Ash\n2,Elm\n"
        );
    }
    let ranked =
        Folder::with(format!(r#"{{"rows":{two},"deep":{{"results":{two}}},"results":{two}}}"#))
            .run("detect in.json")
            .ok()
            .out;
    assert_eq!(ranked.split('"').find(|it| it.starts_with('/')), Some("/results[]"));
}

#[test]
fn yres_dotted_columns_arrays_as_text_and_a_schema_that_grows() {
    let json =
        r#"{"data":[{"no":1,"farm":{"name":"Ash","land":{"iso":"BE"}},"marks":["bio", "eu"]}]}"#;
    assert_eq!(
        converted(json, "--separator . --arrays json"),
        "data:\nno,farm.name,farm.land.iso,marks\n1,Ash,BE,\"[\"\"bio\"\",\"\"eu\"\"]\"\n"
    );
    assert_eq!(
        types(r#"[{"q":"123","n":1,"d":1.5,"b":true}]"#, ""),
        "q:Text n:Integer d:Decimal b:Boolean"
    );
    let folder = Folder::detected(r#"{"data":[{"no":1}]}"#);
    let project = folder.read("p.ron");
    folder.write(
        "in.json",
        format!(
            r#"{{"data":[{}{{"no":3,"site":"x.example","l":[5]}}]}}"#,
            "{\"no\":2},".repeat(20_000)
        ),
    );
    folder.run("run p.ron --on-new-field add").ok().says("data: site");
    assert!(
        folder.read("out/data.csv").starts_with("_id,no,site\n1,2,\n")
            && folder.tables().ends_with("3,x.example\nl:\n_parent_id,_index,value\n20001,1,5\n")
    );
    assert_eq!(folder.read("p.ron"), project);
}

#[test]
fn tale_of_data_flat_table_with_included_kept_and_excluded_paths() {
    let json = r#"{"state":"OK","clubs":[{"title":"Harriers","sports":["Track","Fell"]},{"title":"Otters","sports":["Polo","Dive"]}]}"#;
    let flat = |options: &str| {
        converted(json, &format!("--arrays rows {options}")).split_once('\n').unwrap().1.to_owned()
    };
    assert_eq!(
        flat(""),
        "clubs_title,state,clubs_sports\nHarriers,OK,Track\nHarriers,OK,Fell\nOtters,OK,Polo\nOtters,OK,Dive\n"
    );
    assert_eq!(
        flat("--include clubs"),
        "clubs_title,clubs_sports\nHarriers,Track\nHarriers,Fell\nOtters,Polo\nOtters,Dive\n"
    );
    let kept = "clubs_title,clubs_sports\nHarriers,\"[\"\"Track\"\",\"\"Fell\"\"]\"\nOtters,\"[\"\"Polo\"\",\"\"Dive\"\"]\"\n";
    assert_eq!(flat("--include clubs --keep-json clubs/sports"), kept);
    assert_eq!(flat("--exclude clubs"), "state\nOK\n");
    for list in ["'clubs/t*; state'", "'clubs/t*,state'", "'clubs/t*\nstate'"] {
        assert_eq!(
            flat(&format!("--include {list}")),
            "clubs_title,state\nHarriers,OK\nOtters,OK\n"
        );
    }
}

#[test]
fn profitbase_types_flattening_and_schema_mapping() {
    let json = r#"[{"plotNo":41,"crop":"Rye","sownAt":"2031-01-13T12:03:15","yield":555.30,"isLet":true,"code":null,"site":{"land":"Chile","zip":4016}},
        {"plotNo":42,"crop":"Oat","sownAt":"2030-02-14T18:00:00","yield":-156.00,"isLet":true,"code":null,"site":{"land":"Chile","zip":4313}}]"#;
    assert_eq!(
        types(json, ""),
        "plotNo:Integer crop:Text sownAt:DateTime yield:Decimal isLet:Boolean code:Text site_land:Text site_zip:Integer"
    );
    let folder = Folder::detected(json);
    folder.replace("p.ron", "name: \"site_land\"", "name: \"Land\"");
    let expected = "in:\nplotNo,crop,sownAt,yield,isLet,code,Land,site_zip\n41,Rye,2031-01-13T12:03:15,555.30,true,,Chile,4016\n42,Oat,2030-02-14T18:00:00,-156.00,true,,Chile,4313\n";
    assert_eq!(folder.tables_of("run p.ron", 0), expected);
}

#[test]
fn etlworks_reading_options() {
    let json = r#"{"data":{"items":[{"unit price (€)":" 4 ","2nd":"null","on":"04/03/2031","at":"2031/03/04 10:20","n":1}]}}"#;
    let options = "--entry data.items --sql-names --trim --null null --date-format dd/MM/yyyy --datetime-format 'yyyy/MM/dd HH:mm'";
    assert_eq!(
        converted(json, options),
        "items:\nunit_price,_2nd,on,at,n\n4,,2031-03-04,2031-03-04T10:20:00,1\n"
    );
    assert_eq!(types(r#"[{"n":1,"d":"2031-03-04"}]"#, "--all-text"), "n:Text d:Text");
    assert_eq!(
        converted(r#"[{"n":1,"o":{"a":[1]}}]"#, "--keep-json o"),
        "in:\nn,o\n1,\"{\"\"a\"\":[1]}\"\n"
    );
}

#[test]
fn etlworks_key_value_and_template() {
    let json = r#"[{"no":1,"phones":{"desk":"100","van":"200"}}]"#;
    assert_eq!(
        converted(json, "--keyed phones"),
        "in:\n_id,no\n1,1\nphones:\n_parent_id,_index,key,value\n1,1,desk,100\n1,2,van,200\n"
    );
    let folder = Folder::with(r#"[{"extra":1,"age":"12","breed":7}]"#);
    folder
        .write("t.json", r#"{"breed":"string","colour":"string","age":23}"#)
        .run("detect in.json --template t.json -o p.ron")
        .ok();
    assert!(folder.read("p.ron").contains(r#"path: "age", type: Integer"#));
    assert_eq!(
        folder.run("run p.ron --to - --format jsonl").ok().out,
        "{\"breed\":\"7\",\"colour\":null,\"age\":12,\"extra\":1}\n"
    );
}
