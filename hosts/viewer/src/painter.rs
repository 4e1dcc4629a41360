//! The thread that draws. It skips to the latest request, so a slow adapter drops frames and never holds the window up.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use eframe::egui::{ColorImage, Context};
use kinegraph_engine::Result;
use kinegraph_motion::guide::Prop;
use kinegraph_preview::{Cast, Orbit, Scene, Viewport};

use crate::state::Played;

/// Some pictures of one size, at one time.
#[derive(Clone)]
pub(crate) struct Order {
    pub views: Vec<(Arc<Played>, Orbit)>,
    pub seconds: f64,
    pub size: [u32; 2],
}

impl Order {
    pub fn has_cast_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|order| order.views.iter().map(|view| Arc::as_ptr(&view.0)));
        own.eq(theirs)
    }

    fn is(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|order| order.views.iter().map(|view| view.1));
        self.has_cast_of(other) && own.eq(theirs) && (self.seconds, self.size) == (other.seconds, other.size)
    }
}

pub(crate) type Painted = (Order, Result<Vec<ColorImage>, kinegraph_preview::Error>);

pub(crate) struct Painter {
    orders: Sender<Order>,
    painted: Receiver<Painted>,
    last: Option<Order>,
}

impl Painter {
    pub fn start(context: Context) -> Result<Self> {
        let (orders, received) = channel();
        let (sender, painted) = channel();
        thread::Builder::new().spawn(move || paint(&received, &sender, &context))?;
        Ok(Self {
            orders,
            painted,
            last: None,
        })
    }

    pub fn order(&mut self, order: Order) {
        if !order.views.is_empty() && self.last.as_ref().is_none_or(|last| !last.is(&order)) {
            self.orders.send(self.last.insert(order).clone()).ok();
        }
    }

    pub fn newest(&self) -> Option<Painted> {
        self.painted.try_iter().last()
    }
}

fn paint(orders: &Receiver<Order>, painted: &Sender<Painted>, context: &Context) -> Option<()> {
    let latest = || {
        orders
            .recv()
            .ok()
            .map(|first| orders.try_iter().last().unwrap_or(first))
    };
    let mut viewport = Viewport::default();
    Viewport::warm_up();
    let mut order = latest()?;
    loop {
        let staged = order.clone();
        let props: Vec<&Prop> = staged.views[0].0.props.iter().map(AsRef::as_ref).collect();
        let scenes = staged.views.iter().map(|(played, _)| {
            Scene::new(Cast {
                clip: &played.clip,
                others: &[],
                props: &props,
            })
        });
        let scenes = Vec::from_iter(scenes);
        viewport.load(&scenes[0]);
        while order.has_cast_of(&staged) {
            let picture = |(scene, (_, orbit)): (&Scene, &(_, Orbit))| {
                let picture = viewport.picture(scene, order.seconds, orbit, order.size)?;
                Ok(ColorImage::from_rgba_premultiplied(
                    order.size.map(|it| it as usize),
                    &picture,
                ))
            };
            let pictures = scenes.iter().zip(&order.views).map(picture).collect();
            painted.send((order, pictures)).ok()?;
            context.request_repaint();
            order = latest()?;
        }
    }
}
