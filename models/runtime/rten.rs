//! The backend that needs nothing installed.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, ValueOrView, ValueView};

use super::cores::are_all_taken;
use super::{Footprint, Input, Network, Values, inference_threads};
use crate::{Error, Result};

/// Part of every cache key, so it follows the workspace's dependency.
pub(super) const VERSION: &str = "0.28";

/// A network this small runs once for each sample, which does not repay a second copy of its weights.
const SMALL_BYTES: usize = 4 << 20;

static THREADS: LazyLock<Arc<ThreadPool>> =
    LazyLock::new(|| Arc::new(ThreadPool::with_num_threads(inference_threads())));

thread_local! {
    static OWN_THREAD: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

/// The threads that a network runs on: all of them, or one for each caller.
#[derive(Clone, Copy)]
pub(crate) struct Workers {
    are_shared: bool,
}

impl Workers {
    pub fn new() -> Self {
        Self {
            are_shared: !are_all_taken(),
        }
    }

    fn pool(self) -> Arc<ThreadPool> {
        match self.are_shared {
            true => THREADS.clone(),
            false => OWN_THREAD.with(Arc::clone),
        }
    }

    /// Parallel iterators within `work` use these threads.
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        self.pool().run(work)
    }
}

pub(super) struct RtenNetwork(Model, Workers);

impl RtenNetwork {
    pub fn load(onnx: Vec<u8>, footprint: Footprint) -> Result<Self> {
        let is_prepacked = footprint != Footprint::Least && onnx.len() > SMALL_BYTES;
        let load = || ModelOptions::with_all_ops().prepack_weights(is_prepacked).load(onnx);
        let are_shared = footprint != Footprint::PerCaller;
        Ok(Self(
            THREADS.run(load).map_err(Error::inference)?,
            Workers { are_shared },
        ))
    }

    pub fn load_file(path: &Path) -> Result<Self> {
        let model = THREADS.run(|| ModelOptions::with_all_ops().load_file(path));
        Ok(Self(model.map_err(Error::inference)?, Workers { are_shared: true }))
    }
}

impl Network for RtenNetwork {
    fn evaluate(&self, inputs: &[Input], output: &str) -> Result<Vec<f32>> {
        let node = |name| self.0.node_id(name).map_err(Error::inference);
        let feed = inputs
            .iter()
            .map(|input| Ok((node(input.name)?, tensor(input)?)))
            .collect::<Result<_>>()?;
        let options = RunOptions::default().with_thread_pool(Some(self.1.pool()));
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
