// Plays the pack in three.js. The snippet of docs/games.md is put in at the mark.
import fs from "node:fs";
import { AnimationMixer, LoopOnce, LoopRepeat, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const FPS = 30;
const bytes = new Uint8Array(fs.readFileSync("out/third_person.glb"));
const { scene, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
const found = {};
for (const clip of animations) {
  const mixer = new AnimationMixer(scene);
  // MANUAL
  const loops = action.loop === LoopRepeat;
  action.setLoop(LoopOnce).play();
  action.clampWhenFinished = true;
  const last = Math.round(clip.duration * FPS);
  const poses = [0, Math.floor(last / 2), last].map((frame) => {
    mixer.setTime(frame / FPS);
    const pose = {};
    scene.traverse((node) => (pose[node.name] = node.getWorldPosition(new Vector3()).toArray()));
    return pose;
  });
  action.stop();
  found[clip.name] = { loops, poses, footsteps: footsteps.map((step) => step.foot) };
}
fs.writeFileSync("found.json", JSON.stringify(found));
