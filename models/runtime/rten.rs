//! The backend that needs nothing installed.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, ValueOrView, ValueView};

use super::{Footprint, Input, Network, Values, inference_threads, of_length};
use crate::{Error, Result};

/// Part of every cache key, so it follows the workspace's dependency.
pub(super) const VERSION: &str = "0.28";

static THREADS: LazyLock<Arc<ThreadPool>> =
    LazyLock::new(|| Arc::new(ThreadPool::with_num_threads(inference_threads())));

thread_local! {
    static OWN_THREAD: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

pub(super) struct RtenNetwork(Model, Footprint);

impl RtenNetwork {
    pub fn load(onnx: Vec<u8>, footprint: Footprint) -> Result<Self> {
        let load = || {
            ModelOptions::with_all_ops()
                .prepack_weights(footprint != Footprint::Least)
                .load(onnx)
        };
        THREADS
            .run(load)
            .map(|model| Self(model, footprint))
            .map_err(Error::inference)
    }

    pub fn load_file(path: &Path) -> Result<Self> {
        let model = THREADS.run(|| ModelOptions::with_all_ops().load_file(path));
        Ok(Self(model.map_err(Error::inference)?, Footprint::Least))
    }

    fn evaluate_on(&self, threads: Arc<ThreadPool>, inputs: &[Input], output: &str) -> Result<Vec<f32>> {
        let node = |name| self.0.node_id(name).map_err(Error::inference);
        let feed = inputs
            .iter()
            .map(|input| Ok((node(input.name)?, tensor(input)?)))
            .collect::<Result<_>>()?;
        let options = RunOptions::default().with_thread_pool(Some(threads));
        let [value] = self
            .0
            .run_n(feed, [node(output)?], Some(options))
            .map_err(Error::inference)?;
        let tensor = value
            .into_tensor::<f32>()
            .ok_or_else(|| Error::inference(format!("`{output}` is not float")))?;
        Ok(tensor.into_data())
    }
}

impl Network for RtenNetwork {
    fn evaluate(&self, inputs: &[Input], output: &str) -> Result<Vec<f32>> {
        match self.1 {
            Footprint::PerCaller => self.evaluate_on(OWN_THREAD.with(Arc::clone), inputs, output),
            _ => self.evaluate_on(THREADS.clone(), inputs, output),
        }
    }

    /// A small network's operators are too short to share out, so each row gets a thread of its own.
    fn run_batch(&self, [shared, batch]: [Input; 2], output: &str, length: usize) -> Result<Vec<f32>> {
        let (Values::Floats(values), [rows @ 2..=usize::MAX, rest @ ..]) = (batch.values, batch.shape) else {
            return self.run(&[shared, batch], output, length);
        };
        let shape = [&[1], rest].concat();
        let inputs = |row| [shared, Input::floats(batch.name, &shape, row)];
        let alone = |row| self.evaluate_on(OWN_THREAD.with(Arc::clone), &inputs(row), output);
        let outputs: Result<Vec<_>> = match self.1 {
            Footprint::PerCaller => values.chunks(values.len() / rows).map(alone).collect(),
            _ => THREADS.run(|| values.par_chunks(values.len() / rows).map(alone).collect()),
        };
        of_length(outputs?.concat(), output, length)
    }
}

fn tensor<'a>(input: &Input<'a>) -> Result<ValueOrView<'a>> {
    Ok(match input.values {
        Values::Floats(values) => ValueView::from_shape(input.shape, values)
            .map_err(Error::inference)?
            .into(),
        // rten has no 64-bit integers, and token ids are small.
        Values::Integers(values) => {
            let narrowed: Vec<i32> = values.iter().map(|&value| value as i32).collect();
            Value::from_shape(input.shape, narrowed)
                .map_err(Error::inference)?
                .into()
        }
    })
}
