//! Everything that the pictures of one clip share.

use image::RgbaImage;
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Parts, Prop};

use crate::camera::Camera;
use crate::figure::{Figure, prop_vertices};
use crate::gpu::Stage;
use crate::marks::Marks;
use crate::{Error, caption, guides};

pub(crate) struct Shoot<'a> {
    clip: &'a Clip,
    figure: Figure<'a>,
    props: &'a [&'a Prop],
    /// `None` for a rig that is no humanoid, which has no guides and carries nothing.
    parts: Option<Parts<'a>>,
    camera: Camera,
    marks: Marks,
    stage: Stage,
    pub warnings: Vec<String>,
}

impl<'a> Shoot<'a> {
    /// Sets up a camera that has the whole character in view at all of `times`.
    pub fn new(
        clip: &'a Clip,
        props: &'a [&'a Prop],
        times: &[f64],
        size: [u32; 2],
        azimuth: f32,
    ) -> Result<Self, Error> {
        let figure = Figure::new(&clip.character);
        let mut warnings = Vec::new();
        let stage = Stage::new(&figure.appearance, props, size, &mut warnings)?;
        let camera = Camera::new(clip, &figure, times, size[0] as f32 / size[1] as f32, azimuth);
        let marks = Marks::new(clip, figure.size);
        Ok(Self {
            clip,
            figure,
            props,
            parts: Parts::of_clip(clip).ok(),
            camera,
            marks,
            stage,
            warnings,
        })
    }

    pub fn picture(&self, seconds: f64) -> Result<RgbaImage, Error> {
        let frame = (seconds * self.clip.fps).round() as usize;
        let pose = self.clip.sample(seconds);
        let vertices = self.figure.posed(&pose, 1);
        let world = self.clip.character.skeleton.to_world(&pose);
        let mut marks = self.marks.triangles(frame);
        self.parts
            .iter()
            .for_each(|parts| guides::draw(&mut marks, self.clip, parts, &world, seconds, self.figure.size));
        let place = |prop: &&Prop| Some(self.parts.as_ref()?.carrying(Some(prop.attach?), &world));
        let carried: Vec<_> = self
            .props
            .iter()
            .map(|prop| Some(prop_vertices(prop, place(prop)?)))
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
