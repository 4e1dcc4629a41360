//! Everything that the pictures of one preview share.

use image::RgbaImage;
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Parts, Prop};

use crate::camera::Camera;
use crate::figure::{Figure, prop_vertices};
use crate::gpu::Stage;
use crate::marks::Marks;
use crate::{Cast, Error, Options, caption, guides};

pub(crate) struct Shoot<'a> {
    clip: &'a Clip,
    /// The clip's own first.
    actors: Vec<(&'a Clip, Figure<'a>, Marks)>,
    props: &'a [&'a Prop],
    /// `None` for a rig that is no humanoid, which has no guides and carries nothing.
    parts: Option<Parts<'a>>,
    camera: Camera,
    stage: Stage,
    pub warnings: Vec<String>,
}

impl<'a> Shoot<'a> {
    /// Sets up a camera that has every character in view at all of `times`.
    pub fn new(cast: Cast<'a>, times: &[f64], size: [u32; 2], options: &Options) -> Result<Self, Error> {
        let Cast { clip, props, .. } = cast;
        let figures: Vec<_> = cast.clips().map(|clip| (clip, Figure::new(&clip.character))).collect();
        // To the stage, another character is a prop whose vertices move.
        let as_prop = |(_, figure): &(_, Figure)| Prop {
            appearance: figure.appearance.clone().into_owned(),
            ..Prop::default()
        };
        let others: Vec<Prop> = figures[1..].iter().map(as_prop).collect();
        let models: Vec<&Prop> = props.iter().copied().chain(&others).collect();
        let mut warnings = Vec::new();
        let stage = Stage::new(&figures[0].1.appearance, &models, size, &mut warnings)?;
        let camera = Camera::new(&figures, times, size[0] as f32 / size[1] as f32, options);
        let with_marks = |(clip, figure): (&'a Clip, Figure<'a>)| {
            let marks = Marks::new(clip, figure.size);
            (clip, figure, marks)
        };
        Ok(Self {
            clip,
            actors: figures.into_iter().map(with_marks).collect(),
            props,
            parts: Parts::of_clip(clip).ok(),
            camera,
            stage,
            warnings,
        })
    }

    pub fn picture(&self, seconds: f64) -> Result<RgbaImage, Error> {
        let frame = (seconds * self.clip.fps).round() as usize;
        let pose = self.clip.sample(seconds);
        let figure = &self.actors[0].1;
        let vertices = figure.posed(&pose, 1);
        let world = self.clip.character.skeleton.to_world(&pose);
        let marks_of = |(clip, _, marks): &(&Clip, Figure, Marks)| {
            marks.triangles(((seconds * clip.fps).round() as usize).min(clip.frame_count() - 1))
        };
        let mut marks: Vec<_> = self.actors.iter().flat_map(marks_of).collect();
        self.parts
            .iter()
            .for_each(|parts| guides::draw(&mut marks, self.clip, parts, &world, seconds, figure.size));
        let handovers = &self.clip.marks.handovers;
        let place = |prop: &&Prop| {
            let moves = prop.attach.is_some() || handovers.iter().any(|it| it.prop == prop.name);
            Some(
                self.parts
                    .as_ref()
                    .filter(|_| moves)?
                    .placement(prop, handovers, seconds, &world),
            )
        };
        let carried: Vec<_> = self
            .props
            .iter()
            .map(|prop| Some(prop_vertices(prop, place(prop)?)))
            .chain(
                self.actors[1..]
                    .iter()
                    .map(|(clip, figure, _)| Some(figure.posed(&clip.sample(seconds), 1))),
            )
            .collect();
        let mut picture = self
            .stage
            .draw(&self.camera.view(seconds), &vertices, &carried, &marks)?;
        let beat = self
            .clip
            .beats
            .iter()
            .find(|beat| (beat.start..beat.end).contains(&frame));
        caption::write(
            &mut picture,
            beat.map_or("", |beat| &beat.name),
            &format!("{seconds:.2} s  frame {frame}"),
        );
        Ok(picture)
    }
}
