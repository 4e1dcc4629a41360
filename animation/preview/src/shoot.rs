//! Everything that the pictures of one preview share.

use image::RgbaImage;

use crate::camera::Camera;
use crate::gpu::Stage;
use crate::{Cast, Error, Options, Scene, caption};

pub(crate) struct Shoot<'a> {
    scene: Scene<'a>,
    camera: Camera,
    stage: Stage,
    pub warnings: Vec<String>,
}

impl<'a> Shoot<'a> {
    /// Sets up a camera that has every character in view at all of `times`.
    pub fn new(cast: Cast<'a>, times: &[f64], size: [u32; 2], options: &Options) -> Result<Self, Error> {
        let scene = Scene::new(cast);
        let mut warnings = Vec::new();
        Ok(Self {
            stage: scene.stage(size, &mut warnings)?,
            camera: Camera::new(&scene.actors, times, size[0] as f32 / size[1] as f32, options),
            scene,
            warnings,
        })
    }

    pub fn picture(&self, seconds: f64) -> Result<RgbaImage, Error> {
        let clip = self.scene.cast.clip;
        let frame = (seconds * clip.fps).round() as usize;
        let mut picture = self.scene.draw(&self.stage, &self.camera.view(seconds), seconds)?;
        let beat = clip.beats.iter().find(|beat| (beat.start..beat.end).contains(&frame));
        caption::write(
            &mut picture,
            beat.map_or("", |beat| &beat.name),
            &format!("{seconds:.2} s  frame {frame}"),
        );
        Ok(picture)
    }
}
