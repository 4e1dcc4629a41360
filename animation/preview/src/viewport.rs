//! Pictures one at a time, from a camera that a person moves.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use image::RgbaImage;
use kinegraph_motion::{Appearance, Character};

use crate::camera::{FIELD_OF_VIEW, View};
use crate::gpu::Stage;
use crate::{Error, Scene};

/// A camera that circles a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// What it looks at.
    pub target: Vec3,
    /// Radians from +Z towards +X.
    pub azimuth: f32,
    /// Radians above the horizon.
    pub elevation: f32,
    /// Metres from the target.
    pub distance: f32,
}

impl Orbit {
    /// From its own axes, in which it looks along -Z.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.azimuth) * Quat::from_rotation_x(-self.elevation)
    }

    /// Half of the picture's height at the target, in metres.
    pub fn half_height(&self) -> f32 {
        self.distance * (FIELD_OF_VIEW / 2.0).tan()
    }

    /// Where a point is in the picture: from its middle, with Y up, in half heights. `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let seen = self.rotation().conjugate() * (point - self.target);
        let depth = 1.0 - seen.z / self.distance;
        (depth > 0.05).then(|| seen.truncate() / depth / self.half_height())
    }

    /// The point at a height that [`Orbit::project`] puts at `place`. `None` beyond the horizon.
    pub fn unproject(&self, place: Vec2, height: f32) -> Option<Vec3> {
        let eye = self.target + self.rotation() * Vec3::Z * self.distance;
        let ray = self.rotation() * (place * self.half_height()).extend(-self.distance);
        let reach = (height - eye.y) / ray.y;
        (0.0..20.0).contains(&reach).then(|| eye + reach * ray)
    }
}

/// Draws scenes. It keeps the meshes and textures of one that the next also has.
#[derive(Default)]
pub struct Viewport {
    stage: Option<Stage>,
    characters: Vec<Arc<Character>>,
    props: Vec<Appearance>,
}

impl Viewport {
    /// Opens the graphics adapter, which the first picture would otherwise wait for.
    pub fn warm_up() {
        crate::gpu::Gpu::shared().ok();
    }

    /// Makes ready for `scene`, and for any other with the same characters and props.
    pub fn load(&mut self, scene: &Scene) {
        let characters = Vec::from_iter(scene.cast.clips().map(|clip| clip.character.clone()));
        let props = scene.cast.props.iter().map(|prop| &prop.appearance);
        let is_same = |(new, old): (&Arc<Character>, &Arc<Character>)| Arc::ptr_eq(new, old) || new == old;
        let has_characters =
            characters.len() == self.characters.len() && characters.iter().zip(&self.characters).all(is_same);
        if !has_characters || !props.clone().eq(&self.props) {
            self.stage = None;
            self.props = props.cloned().collect();
        }
        self.characters = characters;
    }

    /// A scene that it has loaded, at a time, with so many pixels across and down.
    pub fn picture(&mut self, scene: &Scene, seconds: f64, orbit: &Orbit, size: [u32; 2]) -> Result<RgbaImage, Error> {
        let stage = match self.stage.take() {
            Some(stage) => stage.resized(size)?,
            None => scene.stage(size, &mut Vec::new())?,
        };
        let figure = scene.actors[0].1.size;
        let reach = (0.6 * figure).max(0.8 * orbit.half_height());
        let aspect = size[0] as f32 / size[1] as f32;
        let view = View::new(
            orbit.target,
            orbit.rotation(),
            orbit.distance,
            aspect,
            reach,
            figure.max(reach),
        );
        scene.draw(self.stage.insert(stage), &view, seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_projected_where_it_is_drawn_and_found_again_from_there() {
        let orbit = Orbit {
            target: Vec3::new(1.0, 0.9, -2.0),
            azimuth: 0.7,
            elevation: 0.4,
            distance: 6.0,
        };
        let view = View::new(orbit.target, orbit.rotation(), orbit.distance, 2.0, 1.0, 1.0);
        for point in [Vec3::ZERO, Vec3::new(2.0, 0.3, -4.0)] {
            let place = orbit.project(point).unwrap();
            let drawn = view.world_to_clip.project_point3(point).truncate() * Vec2::new(2.0, 1.0);
            assert!(place.abs_diff_eq(drawn, 1e-4));
            assert!(orbit.unproject(place, point.y).unwrap().abs_diff_eq(point, 1e-4));
        }
        assert_eq!(orbit.unproject(Vec2::Y * 3.0, 0.0), None);
    }
}
