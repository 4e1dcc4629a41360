//! The graph in salsa: one input and one tracked query a node.

use salsa::{Database, DatabaseImpl, Setter};

use crate::shapes::Shape;

#[salsa::input]
struct Node {
    #[returns(copy)]
    number: i64,
    #[returns(ref)]
    inputs: Vec<Node>,
}

#[salsa::tracked(returns(copy))]
fn value(database: &dyn Database, node: Node) -> i64 {
    node.number(database)
        + node
            .inputs(database)
            .iter()
            .map(|&input| value(database, input))
            .sum::<i64>()
}

pub struct Peer {
    database: DatabaseImpl,
    nodes: Vec<Node>,
}

impl Peer {
    pub fn new(shape: &Shape) -> Self {
        let database = DatabaseImpl::new();
        let mut nodes = Vec::<Node>::new();
        for inputs in &shape.inputs {
            nodes.push(Node::new(
                &database,
                1,
                inputs.iter().map(|&input| nodes[input]).collect(),
            ));
        }
        Self { database, nodes }
    }

    /// Gives the last node's value.
    pub fn edit(&mut self, node: usize, number: i64) -> i64 {
        self.nodes[node].set_number(&mut self.database).to(number);
        value(&self.database, self.nodes[self.nodes.len() - 1])
    }
}
