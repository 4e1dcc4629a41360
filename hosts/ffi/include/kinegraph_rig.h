/* Posing, Record and takes. Include kinegraph.h, which includes this file and states the rules for every call.
 * docs/posing.md and docs/takes.md describe the behaviour and the files. */
#ifndef KINEGRAPH_RIG_H
#define KINEGRAPH_RIG_H

typedef KgHandle KgRig, KgTake, KgPoser;

/* Which controls move the arms and legs. */
typedef int32_t KgLimbs;
enum { KG_LIMBS_KEYED = 0 /* as each limb's `ik` curve says */, KG_LIMBS_FK = 1, KG_LIMBS_IK = 2 };

/* ---- Control rigs. They never change, and their joint names are checked only when they are used. ---- */

/* From the text of a rig file. */
KgStatus kg_rig_new(const char *text, KgRig *rig);
KgStatus kg_rig_read(const char *path, KgRig *rig);
/* A root, the hips, an FK control for each body joint, and an IK control and a pole for each limb. */
KgStatus kg_rig_generate(KgCharacter character, KgRig *rig);
KgStatus kg_rig_text(KgRig rig, const char **text);
/* [{"name", and every key of a control in a rig file}] */
KgStatus kg_rig_describe(KgRig rig, const char **json);
/* Each control in world space: frames x controls x 7 floats. */
KgStatus kg_rig_place(KgRig rig, KgClip clip, float *transforms, size_t count);

/* ---- Takes. One in memory never changes. ---- */

/* Solves a clip backwards, with joints kept within `tolerance` metres. `rig` may be null, for a generated one, and so
 * may `name`. `start` is the frame of the shot at which the clip begins. */
KgStatus kg_take_bake(KgClip clip, KgRig rig, double tolerance, const char *name, int64_t start, KgTake *take);
/* The same, to smooth curves. Planted feet keep to a millimetre, whatever the tolerance. */
KgStatus kg_take_bake_smooth(KgClip clip, KgRig rig, double tolerance, const char *name, int64_t start, KgTake *take);
KgStatus kg_take_read(const char *path, KgTake *take);
/* {"id", "name", "source", "active", "fps", "start", "frames", "warnings",
 *  "curves": [{"control", "channel": "location" | "rotation" | "ik", "width", "keys", "slopes"}]} */
KgStatus kg_take_describe(KgTake take, const char **json);
/* For each of those curves in turn, `keys` frames and then `keys` x `width` values.
 * A location is metres, and a rotation is degrees about X, Y and Z or a quaternion's x, y, z, w. */
KgStatus kg_take_keys(KgTake take, float *keys, size_t count);
/* For each curve in turn, `slopes` x `width` changes a frame. A curve with none has straight lines between its keys, and
 * any other a cubic through the values and slopes at both ends. */
KgStatus kg_take_slopes(KgTake take, float *slopes, size_t count);
/* Smooth curves for a rig that the host has keyed on every frame, with each control kept within `tolerance` metres.
 * `controls` is [{"parent": an earlier index or null, "rest": 7 floats, "reach": metres or null, "plants", "keys"}].
 * A key is a location and then degrees about X, Y and Z. One that `plants` keeps to a millimetre while it is still.
 * It gives [[location, rotation]], and each of those is [[frame, 3 values, 3 slopes]]. */
KgStatus kg_keys_smooth(const char *controls, double tolerance, const char **json);
/* The clip with `pose`'s first frame at `frame`, eased in and out over `frames` on each side. Planted feet stay. */
KgStatus kg_clip_ease_pose(KgClip clip, size_t frame, KgClip pose, double frames, KgClip *eased);
KgStatus kg_take_rig(KgTake take, KgRig *rig);
/* Runs the rig forwards, on the character that the take was baked for. */
KgStatus kg_take_play(KgTake take, KgCharacter character, KgLimbs limbs, KgClip *clip);

/* Adds a new, inactive file to the folder, unless that has a take of the same source. No file is ever replaced.
 * {"path", "id", "name", "source", "active", "is_new"} */
KgStatus kg_take_save(KgTake take, const char *folder, const char **json);
/* Changes a take file's name, unless `name` is null, and whether it is active, unless `active` is negative. */
KgStatus kg_take_relabel(const char *path, const char *name, int32_t active);
/* The takes in a folder: a list of what kg_take_save gives. */
KgStatus kg_takes_list(const char *folder, const char **json);
/* The indices of the clip's beats, without those that repeat an earlier one. */
KgStatus kg_clip_unique_beats(KgClip clip, const char **json);
/* What `kinegraph bake` does, for one node or, if that is null, for all. It never generates, and is refused when there
 * is no result, a generation is running or the folder is read-only. A list of what kg_take_save gives. [waits] */
KgStatus kg_graph_bake(KgGraph graph, const char *node, const char **json);

/* ---- Posing. What the rules forbid gives KG_REFUSED, and changes nothing. ---- */

/* The rest pose is visible, and is the checkpoint. `rig` may be null, for a generated one. `name`, which may be null,
 * tells apart characters that share a skeleton. */
KgStatus kg_poser_new(KgCharacter character, KgRig rig, const char *name, KgPoser *poser);
/* {"state": "posing" | "manual" | "recording" | "baking",
 *  "refusals": {"show" | "drag" | "copy" | "paste" | "clear" | "restore" | "set_base" | "manual" | "record": why or null},
 *  "handles": [{"name", "joint", "position", "rotation", "active"}],
 *  "moved": [{"joint", "location"}] for each joint that the last action changed, "recorded": frames so far} */
KgStatus kg_poser_describe(KgPoser poser, const char **json);
/* [{"name", "location", "rotation", "moved"}]: the channels of the rig's controls in the visible pose. */
KgStatus kg_poser_controls(KgPoser poser, const char **json);
/* The visible pose: joints x 7 floats. */
KgStatus kg_poser_pose(KgPoser poser, KgSpace space, float *transforms, size_t count);
/* Says what is visible, after the user scrubbed or posed by hand. Pins move with their joints. */
KgStatus kg_poser_show(KgPoser poser, KgSpace space, const float *pose, size_t joint_count);

/* `handle` is the name of one. The drag starts from the visible pose. */
KgStatus kg_poser_begin_drag(KgPoser poser, const char *handle);
/* Three floats in world space, and four that are read only if `turns`. Gives the metres by which it falls short. */
KgStatus kg_poser_drag(KgPoser poser, const float *position, const float *rotation, bool turns, double *shortfall);
/* The handle stays pinned where it arrived, and a recording gains a frame if it was dragged. */
KgStatus kg_poser_end_drag(KgPoser poser);
KgStatus kg_poser_cancel_drag(KgPoser poser);
KgStatus kg_poser_unpin(KgPoser poser, const char *handle);

/* These three deactivate every constraint. The first saves the checkpoint, and the second returns to it. */
KgStatus kg_poser_set_base(KgPoser poser);
KgStatus kg_poser_restore(KgPoser poser);
KgStatus kg_poser_clear(KgPoser poser);
KgStatus kg_poser_copy(KgPoser poser, const char **text);
/* Shows a copied pose and makes it the checkpoint. One from a different character is refused. */
KgStatus kg_poser_paste(KgPoser poser, const char *text);
KgStatus kg_poser_set_manual(KgPoser poser, bool manual);

/* ---- Recording ---- */

/* Makes a new file, and captures the visible pose as this frame. */
KgStatus kg_poser_start_recording(KgPoser poser, const char *path, int64_t frame, double fps);
/* Puts the visible pose on the next frame. It is on the disk when the call returns. */
KgStatus kg_poser_record_pose(KgPoser poser);
/* Stops, and bakes the frames to one take on the poser's rig. The file is kept, even if that fails. */
KgStatus kg_poser_stop_recording(KgPoser poser, KgTake *take);
/* Stops capturing. The state is "baking" until kg_poser_stop_recording, or until kg_poser_finish_recording for a host
 * that makes its own keys from the clip. */
KgStatus kg_poser_end_capture(KgPoser poser, KgClip *clip);
KgStatus kg_poser_finish_recording(KgPoser poser);
/* Reads a recording, even one that a crash interrupted. */
KgStatus kg_recording_clip(const char *path, KgCharacter character, KgClip *clip);
/* {"start", "is_cut_short"} */
KgStatus kg_recording_describe(const char *path, const char **json);

#endif
