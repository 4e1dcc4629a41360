//! A cast that is ready to be drawn at any time, from any view.

use image::RgbaImage;
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Parts, Prop};

use crate::camera::View;
use crate::figure::{Figure, prop_vertices};
use crate::gpu::Stage;
use crate::marks::Marks;
use crate::{Cast, Error, guides};

/// A cast with its footprints and paths worked out, for a [`crate::Viewport`].
pub struct Scene<'a> {
    pub(crate) cast: Cast<'a>,
    /// The clip's own first.
    pub(crate) actors: Vec<(&'a Clip, Figure<'a>)>,
    marks: Vec<Marks>,
    /// `None` for a rig that is no humanoid, which has no guides and carries nothing.
    parts: Option<Parts<'a>>,
}

impl<'a> Scene<'a> {
    /// It takes time in proportion to the frames.
    pub fn new(cast: Cast<'a>) -> Self {
        let actors: Vec<_> = cast.clips().map(|clip| (clip, Figure::new(&clip.character))).collect();
        Self {
            cast,
            marks: Vec::from_iter(actors.iter().map(|(clip, figure)| Marks::new(clip, figure.size))),
            actors,
            parts: Parts::of_clip(cast.clip).ok(),
        }
    }

    pub(crate) fn stage(&self, size: [u32; 2], warnings: &mut Vec<String>) -> Result<Stage, Error> {
        // To the stage, another character is a prop whose vertices move.
        let as_prop = |(_, figure): &(_, Figure)| Prop {
            appearance: figure.appearance.clone().into_owned(),
            ..Prop::default()
        };
        let others: Vec<Prop> = self.actors[1..].iter().map(as_prop).collect();
        let models: Vec<&Prop> = self.cast.props.iter().copied().chain(&others).collect();
        Stage::new(&self.actors[0].1.appearance, &models, size, warnings)
    }

    pub(crate) fn draw(&self, stage: &Stage, view: &View, seconds: f64) -> Result<RgbaImage, Error> {
        let (clip, figure) = &self.actors[0];
        let pose = clip.sample(seconds);
        let world = clip.character.skeleton.to_world(&pose);
        let marks_of = |((clip, _), marks): (&(&Clip, Figure), &Marks)| {
            marks.triangles(((seconds * clip.fps).round() as usize).min(clip.frame_count() - 1))
        };
        let mut marks: Vec<_> = self.actors.iter().zip(&self.marks).flat_map(marks_of).collect();
        if let Some(parts) = &self.parts {
            guides::draw(&mut marks, clip, parts, &world, seconds, figure.size);
        }
        let handovers = &clip.marks.handovers;
        let carried = |prop: &&Prop| {
            let moves = prop.attach.is_some() || handovers.iter().any(|it| it.prop == prop.name);
            let parts = self.parts.as_ref().filter(|_| moves)?;
            Some(prop_vertices(
                prop,
                parts.placement(&prop.name, prop.attach, handovers, seconds, &world),
            ))
        };
        let posed = |(clip, figure): &(&Clip, Figure)| Some(figure.posed(&clip.sample(seconds), 1));
        let moved = Vec::from_iter(
            self.cast
                .props
                .iter()
                .map(carried)
                .chain(self.actors[1..].iter().map(posed)),
        );
        stage.draw(view, &figure.posed(&pose, 1), &moved, &marks)
    }
}
