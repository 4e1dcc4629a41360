//! The graph in a session, as the C API holds one.

use std::sync::Arc;

use kinegraph_engine::{
    Cache, Context, GraphFile, NodeType, Param, Port, Registry, Request, Result, Session, ValueType,
};

use crate::shapes::Shape;

static NUMBER: ValueType = ValueType::serde::<i64>("number");

fn add(context: &Context) -> Result<()> {
    let inputs: i64 = context.inputs::<i64>("inputs")?.iter().map(|input| **input).sum();
    context.output("value", context.integer("number")? + inputs)
}

pub struct Ours {
    session: Session,
    names: Vec<String>,
}

impl Ours {
    pub fn new(shape: &Shape) -> Result<Self> {
        let mut registry = Registry::default();
        let declared = NodeType::new("Add", "", add).input(Port::list("inputs", &NUMBER, ""));
        registry.add(
            declared
                .param(Param::integer("number", "").default(1))
                .output("value", &NUMBER, ""),
        );
        let names: Vec<String> = (0..shape.inputs.len()).map(|node| format!("n{node}")).collect();
        let mut text = String::from("format = 1\n[nodes]\n");
        for (name, inputs) in names.iter().zip(&shape.inputs) {
            let inputs = Vec::from_iter(inputs.iter().map(|&input| &names[input]));
            text += &format!("{name} = {{ type = 'Add', inputs = {inputs:?} }}\n");
        }
        let graph = GraphFile::from_text("graph.toml", &text).compile(&registry, &[])?;
        Ok(Self {
            session: Session::new(graph, Arc::new(Cache::in_memory())),
            names,
        })
    }

    /// Gives the last node's value.
    pub fn edit(&mut self, node: usize, number: i64) -> Result<i64> {
        assert!(self.session.try_set(&self.names[node], "number", &number.into()));
        let targets = &self.names[self.names.len() - 1..];
        let evaluation = self.session.evaluate(&Request {
            targets,
            keep_values: true,
            ..Request::default()
        })?;
        Ok(*evaluation.value(&targets[0]).ok_or("the last node has no value")?)
    }
}
