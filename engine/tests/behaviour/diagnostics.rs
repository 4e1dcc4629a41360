use std::fs;

use kinegraph_engine::{Cache, GraphFile, Invalid, NodeType, Param, Request};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::toys::{Project, TEXT, graph_text};

fn project() -> Project {
    let span = NodeType::new("Span", "", |context| {
        context.output(
            "text",
            format!(
                "{} {:?} {:?}",
                context.number("end")?,
                context.vector("at").ok(),
                context.points("via").ok()
            ),
        )
    });
    let span = span
        .param(Param::number("start", "").at_least(0.0).default(0))
        .param(Param::number("end", "").default(1))
        .param(Param::vector("at", "").optional())
        .param(Param::points("via", "").optional())
        .validate("end", |it| {
            if it.number("end")? > it.number("start")? {
                Ok(())
            } else {
                Err("`end` must follow `start`".into())
            }
        });
    Project::with(span.output("text", &TEXT, ""))
}

fn faults(text: &str, assignments: &[&str]) -> Invalid {
    let assignments: Vec<String> = assignments.iter().map(|&it| it.into()).collect();
    GraphFile::from_text("graph.toml", text)
        .compile(&project().registry, &assignments)
        .err()
        .unwrap()
}

#[test]
fn each_kind_of_fault_is_named_with_its_line_and_a_fix() {
    let cases = [
        ("type = 'Txet'", "unknown node type `Txet`", "did you mean `Text`?"),
        ("type = 'text'", "unknown node type `text`", "did you mean `Text`?"),
        ("type = 'acme.Sway'", "unknown node type", "plugin is not loaded"),
        ("text = 'x'", "needs a `type`", "Case, Cut"),
        ("type = 'Text'", "needs the parameter `text`", "What it gives."),
        ("type = 'Text', text = 5", "must be text in quotes, not 5", ""),
        (
            "type = 'Span', strat = 1",
            "unknown parameter or input `strat`",
            "did you mean `start`?",
        ),
        ("type = 'Case'", "needs the input `of`", "gives a text"),
        (
            "type = 'Case', of = 'sorce'",
            "no node named `sorce`",
            "did you mean `source`?",
        ),
        (
            "type = 'Case', of = 'cut.tial'",
            "has no output `tial`",
            "did you mean `tail`?",
        ),
        (
            "type = 'Case', of = 'cut.length'",
            "takes a text, but `cut.length` gives a count",
            "",
        ),
        ("type = 'Case', of = 'out'", "gives nothing", ""),
        ("type = 'Case', of = ['source']", "must be a node's name", ""),
        (
            "type = 'Case', of = 'source', to = 'uper'",
            "must be one of upper, lower",
            "did you mean `upper`?",
        ),
        ("type = 'Case', of = 'bad'", "cycle: bad -> bad", "remove"),
        ("type = 'Join', parts = []", "needs the input `parts`", ""),
        ("type = 'Join', parts = [1]", "must be a list", ""),
        (
            "type = 'Cut', of = 'source', at = 10",
            "must be 0 to 9 letters, not 10",
            "",
        ),
        (
            "type = 'Cut', of = 'source', at = 1.5",
            "must be a whole number, not 1.5",
            "",
        ),
        ("type = 'Cut', of = 'source', at = '1'", "not the text \"1\"", ""),
        ("type = 'Span', start = nan", "finite", ""),
        ("type = 'Span', start = 2", "`end` must follow `start`", ""),
        ("type = 'Span', at = [1, 2]", "three numbers", ""),
        ("type = 'Span', via = [[1]]", "list of points", ""),
        ("type = 'Read', path = ''", "must name a file", ""),
        (
            "type = 'Read', path = \"in\\q.txt\"",
            "not valid TOML",
            "write paths with `/`",
        ),
        ("type =\u{a0}'Read'", "not valid TOML", "unusual space"),
        ("type = “Read”", "not valid TOML", "straight quotes"),
        (
            "type = 'Write', of = 'source', path = 'x.doc'",
            "must end in one of .txt, .toml",
            "",
        ),
    ];
    let sound = "source = { type = 'Text', text = 'é' }\ncut = { type = 'Cut', of = 'source' }
        out = { type = 'Write', of = 'cut', path = 'x.TXT' }";
    for (fields, message, help) in cases {
        let invalid = faults(&graph_text(&format!("{sound}\nbad = {{ {fields} }}")), &[]);
        let [only] = &invalid.diagnostics[..] else {
            panic!("{fields}: {invalid}")
        };
        assert!(
            only.message.contains(message) && only.help.as_deref().unwrap_or("").contains(help),
            "{fields}: {only}"
        );
        assert_eq!(only.line, Some(6), "{only}");
        assert!(only.to_string().contains("graph.toml:6:"), "{only}");
    }
}

#[test]
fn all_faults_are_reported_at_once_in_order() {
    let text = "format = 1\n[nodes.a]\ntype = 'Case'\nof = 'b'\n[nodes.b]\ntype = 'Cut'\nof = 'a'\nat = 99\n[nodes.c]\ntype = 'Nope'";
    let invalid = faults(text, &[]);
    assert_eq!(
        Vec::from_iter(invalid.diagnostics.iter().flat_map(|it| it.line)),
        [4, 8, 10]
    );
    assert_eq!(invalid.diagnostics[0].message, "the graph has a cycle: a -> b -> a");
}

#[test]
fn the_files_own_structure_is_checked() {
    for (text, message) in [
        ("", "must begin with `format = 1`"),
        ("format = '1'", "must be the number 1"),
        ("format = 2\nfuture = true", "needs a newer Kinegraph"),
        ("format = 1\n[node.a]", "did you mean `nodes`?"),
        ("format = 1\n[[nodes]]", "`[nodes.walk]`"),
        ("format = 1\n[nodes.a.b]\ntype = 'Span'", "dots"),
        ("format = 1\n[nodes.'a.b']\ntype = 'Span'", "dots"),
        ("format = 1\n[nodes.a]\n[nodes.a]", "duplicate key"),
    ] {
        let invalid = faults(text, &[]);
        assert!(
            invalid.count == 1 && invalid.to_string().contains(message),
            "{text}: {invalid}"
        );
    }
}

#[test]
fn a_faulty_assignment_is_quoted() {
    let text = graph_text("span = { type = 'Span' }");
    for (assignment, message) in [
        ("span", "node.param=value"),
        ("spam.end=1", "did you mean `span`?"),
        ("span.ned=1", "did you mean `end`?"),
        ("span.ned=", "did you mean `end`?"),
        ("span.end=1,5", "must be a number, not `1,5`"),
        ("span.start=-1", "at least 0"),
    ] {
        let shown = faults(&text, &[assignment]).to_string();
        assert!(
            shown.contains(message) && shown.contains(&format!("in `{assignment}`")),
            "{shown}"
        );
    }
}

#[test]
fn assignments_are_read_by_the_keys_declaration() {
    let project = project();
    let nodes = "a = { type = 'Text', text = 'x' }\ns = { type = 'Span', at = [1, 1, 1] }\nj = { type = 'Join', parts = ['a'] }";
    for (assignments, expected) in [
        (&["a.text=5"][..], "5"),
        (&["a.text=\"quoted\""], "quoted"),
        (&["a.text=it's a=b. # \"c\""], "it's a=b. # \"c\""),
        (&["a.text=first", "a.text=last"], "last"),
        (&["j.type=Case", "j.parts=", "j.of=a"], "X"),
        (&["j.parts=a, a"], "x x"),
        (&["j.parts=[a,s]", "s.end=.5", "s.at="], "x 0.5 None None"),
        (
            &["j.parts=['s']", "s.at=[1,2,3.5]", "s.via=[[0,1]]"],
            "1 Some([1.0, 2.0, 3.5]) Some([[0.0, 1.0]])",
        ),
    ] {
        let mut file = project.file(nodes);
        file.assign(
            &project.registry,
            &Vec::from_iter(assignments.iter().map(|&it| it.into())),
        )
        .unwrap();
        let run = project.run_file(
            &file,
            &Cache::in_memory(),
            Request {
                keep_values: true,
                ..Request::default()
            },
        );
        assert_eq!(run.text("j"), expected);
    }
}

#[test]
fn a_text_can_be_declared_to_take_a_number() {
    let take = NodeType::new("Take", "", |context| {
        context.output("text", context.text("take")?.to_owned())
    });
    let project = Project::with(
        take.param(Param::text("take", "").or_number())
            .output("text", &TEXT, ""),
    );
    for written in ["2", "0.01"] {
        assert_eq!(
            project.text(&format!("t = {{ type = 'Take', take = {written} }}"), "t"),
            written
        );
    }
}

#[test]
fn files_saved_on_windows_are_read() {
    let project = project();
    project.write("in/é b.txt", "hop");
    let text = graph_text(r"a = { type = 'Read', path = 'in\é b.txt' }").replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let path = project.folder.join("graph.toml");
    for bytes in [
        text.chars().map(|letter| letter as u8).collect(),
        text.into_bytes(),
        marked.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        fs::write(&path, bytes).unwrap();
        let request = Request {
            keep_values: true,
            ..Request::default()
        };
        assert_eq!(
            project
                .run_file(&GraphFile::open(&path).unwrap(), &Cache::in_memory(), request)
                .text("a"),
            "hop"
        );
    }
    fs::write(&path, b"format = 1\n\x00\x01\xe9").unwrap();
    assert!(
        GraphFile::open(&path)
            .err()
            .unwrap()
            .to_string()
            .contains("line 2 is not UTF-8")
    );
}

#[test]
fn no_truncation_or_mutation_panics() {
    let text = "format = 1 # é\n[nodes.a]\ntype = 'Span'\nvia = [[1, 2],\n [3, 4]]\n[nodes.\"ü\"]\ntype = \"Join\"\nparts = ['a.text']\n";
    let project = project();
    let letters = Vec::from_iter(text.chars());
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let truncated = (0..letters.len()).map(|length| letters[..length].to_vec());
    let mutated = (0..2000).map(|_| {
        let mut mutant = letters.clone();
        mutant[random.random_range(0..letters.len())] = letters[random.random_range(0..letters.len())];
        mutant
    });
    for variant in truncated.chain(mutated) {
        let variant = String::from_iter(variant);
        if let Err(invalid) = GraphFile::from_text("graph.toml", &variant).compile(&project.registry, &[]) {
            assert!(
                invalid.count > 0 && invalid.to_string().contains("graph.toml"),
                "{variant}"
            );
        }
    }
}
