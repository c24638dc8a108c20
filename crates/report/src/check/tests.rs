use serde_json::{Value, json};

use super::*;

fn label(file: &str, line: u32, text: &str) -> Label {
    Label { place: Some(Place { file: file.into(), line }), text: text.into() }
}

fn finding(kind: Kind, line: u32, other_line: Option<u32>) -> Finding {
    Finding {
        kind,
        kernel: Some("scan<int>".into()),
        message: "data[0] is {wrong}".into(),
        at: label("é a.cu", line, "here"),
        other: other_line.map(|line| label("é a.cu", line, "and here")),
        allocation: None,
        notes: Vec::new(),
        help: Some("mend it".into()),
        count: 2,
    }
}

fn report_of(findings: impl IntoIterator<Item = Finding>, sources: &mut Sources) -> Report {
    let mut report = Report::default();
    for (finding, id) in findings.into_iter().zip(0..) {
        let record = Record::Finding(Box::new(Occurrence { finding, stack: None, history: Vec::new() }));
        report.add(Process { rank: None, id }, record, sources, |_| Vec::new());
    }
    report
}

#[test]
fn causes_are_merged_and_ordered_whatever_came_first() {
    let mut findings =
        [(Kind::Race, 9, Some(3)), (Kind::Race, 3, Some(9)), (Kind::Race, 10, None), (Kind::OutOfBounds, 20, None)];
    for _ in 0..findings.len() {
        findings.rotate_left(1);
        let report = report_of(findings.map(|(kind, line, other)| finding(kind, line, other)), &mut Sources::default());
        let merged: Vec<_> = report.entries.values().map(|entry| (entry.finding.kind, entry.finding.count)).collect();
        assert_eq!(merged, [(Kind::OutOfBounds, 2), (Kind::Race, 4), (Kind::Race, 2)]);
    }
}

#[test]
fn the_text_quotes_what_it_can_and_names_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("é a.cu"), "\u{feff}first(\"//\");\r\n  second(); // why\r\n").unwrap();
    let mut sources = Sources::new(folder.path().into());
    let nowhere = Label { place: None, text: "\x1b[2Jsomewhere".into() };
    let findings = [
        finding(Kind::Race, 2, Some(1)),
        Finding { at: nowhere, kernel: None, help: None, ..finding(Kind::Leak, 0, Some(99)) },
    ];
    let expected = r#"error[race]: data[0] is {wrong}
 --> é a.cu:2:3
  |
1 | first("//");
  | ------------ and here
2 |   second(); // why
  |   ^^^^^^^^^ here
  |
  = note: in kernel `scan<int>`, 2 times
  = help: mend it

error[leak]: data[0] is {wrong}
 |
 = note: �[2Jsomewhere
 = note: no line is known; compiled code needs `-g`, and its source in place
 = note: é a.cu:99: and here
 = note: 2 times

warploom check: 2 findings; no kernels checked
"#;
    assert_eq!(report_of(findings, &mut sources).text(&mut sources, false), expected);
}

#[test]
fn sarif_escapes_names_and_messages() {
    let report = report_of([finding(Kind::Race, 2, Some(1))], &mut Sources::default());
    let document: Value = serde_json::from_str(&report.sarif()).unwrap();
    let (run, place) =
        (&document["runs"][0], json!({"artifactLocation": {"uri": "%C3%A9%20a.cu"}, "region": {"startLine": 2}}));
    let result = &run["results"][0];
    assert_eq!(result["message"]["text"], "data\\[0\\] is {{wrong}}\nhere\nmend it");
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    assert_eq!(result["relatedLocations"][0]["message"]["text"], "and here");
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], "race");
}

fn rules(text: impl AsRef<[u8]>) -> Result<Suppressions, BadSuppression> {
    let mut suppressions = Suppressions::default();
    suppressions.read(text.as_ref()).map(|()| suppressions)
}

#[test]
fn a_rule_needs_all_its_conditions() {
    let race = finding(Kind::Race, 12, Some(9));
    for rule in ["kind=race", "kernel=scan # why", "file='é a.cu' line=9", "line=10-12", "kind=leak\r\nfile=*.cu\r\n"]
    {
        assert!(rules(rule).unwrap().cover(&race), "{rule}");
    }
    for rule in ["", "# kind=race", "kind=race kernel=sum", "file=b.cu line=9", "line=10-11"] {
        assert!(!rules(rule).unwrap().cover(&race), "{rule}");
    }
}

#[test]
fn a_bad_rule_is_refused_with_its_line() {
    let cases: [(&[u8], _); 7] = [
        (b"race", "expected kind=, kernel=, file= or line=, not `race`"),
        (b"kind = race", "`kind` needs a value: kind=VALUE"),
        (b"kind=race kind=leak", "`kind` stands twice; give each rule a line of its own"),
        (b"line=9-3", "expected a line such as 12 or 12-20, not `9-3`"),
        (b"line=0", "expected a line such as 12 or 12-20, not `0`"),
        (b"file='a b", "a quote is not closed"),
        (b"file=\xff", "this is not UTF-8 text"),
    ];
    for (rule, cause) in cases {
        assert_eq!(
            rules([b"kind=leak\n", rule].concat()).unwrap_err(),
            BadSuppression { line: 2, cause: cause.into() }
        );
    }
}

#[test]
fn no_text_makes_the_rules_panic() {
    let pieces =
        ["kind", "line", "file", "kernel", "=", "race", "-", "7", "*", "<", "::", "'", "\\", "#", " ", "\n", "é"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        match rules(format!("kernel={text}")) {
            Ok(rules) => accepted += usize::from(!rules.cover(&finding(Kind::Race, 1, None))),
            Err(bad) => assert!(bad.line <= text.split('\n').count()),
        }
    }
    assert!(accepted > 0);
}
