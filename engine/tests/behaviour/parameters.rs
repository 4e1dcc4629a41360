use kinegraph_engine::{Context, Kind, NodeType, Parameters, Result, Setting, Status, parameters};

use crate::toys::{Project, TEXT};

parameters! {
    struct Settings {
        /// How often,
        /// in all.
        #[param(unit("times"), range(1.0, 9.0), default(2))]
        count: usize,
        /// What to repeat.
        sign: char as [("plus", '+'), ("minus", '-')],
        /// What follows.
        r#final: Option<String>,
    }
}

parameters! {
    struct Undeclared {
        /// No node has it.
        cuont: Option<usize>,
    }
}

fn repeat(context: &Context, settings: Settings) -> Result<()> {
    let signs = settings.sign.to_string().repeat(settings.count);
    context.output("text", signs + &settings.r#final.unwrap_or_default())
}

#[test]
fn a_struct_declares_its_fields() {
    let [count, sign, last] = &Settings::declare()[..] else {
        panic!("it has three fields");
    };
    assert_eq!(count.help, "How often, in all.");
    assert_eq!(count.default, Some(Setting::Integer(2)));
    assert_eq!(sign.kind, Kind::Choice(vec!["plus".into(), "minus".into()]));
    assert_eq!(last.name, "final");
    assert_eq!([count, sign, last].map(|param| param.required), [false, true, false]);
}

#[test]
fn a_node_is_given_its_struct() {
    let project = Project::with(NodeType::typed("Repeat", "", repeat).output("text", &TEXT, ""));
    let text = |keys: &str| project.text(&format!("a = {{ type = 'Repeat', {keys} }}"), "a");
    assert_eq!(text("sign = 'plus'"), "++");
    assert_eq!(text("sign = 'MINUS', count = 3, final = '>'"), "--->");
}

#[test]
fn a_parameter_that_is_not_declared_is_an_error_and_not_unset() {
    let read = |context: &Context| context.get::<Undeclared>().map(|it| assert_eq!(it.cuont, None));
    let project = Project::with(NodeType::new("Sly", "", read));
    let run = project.run("a = { type = 'Sly' }");
    assert_eq!(run.outcome("a"), (Status::Failed, "Sly does not declare `cuont`"));
}
