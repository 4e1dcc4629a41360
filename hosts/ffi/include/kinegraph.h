/* Kinegraph's host API: what an editor or a pipeline tool loads. docs/host-api.md has an example.
 *
 * These rules hold for every call.
 *
 * Space.    Metres, seconds, right-handed, Y up. A character faces +Z with its left hand on +X. A transform is seven
 *           floats: x, y, z, then a unit quaternion's x, y, z, w. It has no scale.
 * Errors.   A call returns KG_OK or the kind of its failure, and then kg_last_error has the message. A call that fails
 *           leaves its graph and its output as they were. No panic leaves the library.
 * Handles.  A call whose last argument points to a handle gives the caller one to kg_release. They can be released in
 *           any order, since an object keeps what it needs alive. A handle that is null, released or of another kind
 *           gives KG_BAD_HANDLE. No number is ever used twice.
 * Input.    Text is UTF-8. Each pointer is valid for the length given, or null, which gives KG_BAD_ARGUMENT unless the
 *           call allows it. The library copies what it keeps.
 * Output.   Text through a `const char **` is the library's, and lasts until the same thread gets another that way.
 *           JSON objects may gain keys. A buffer is the caller's, and its `count` of items must be exact.
 * Threads.  Any call may come from any thread at any time; those on one graph take turns. The library never calls
 *           back, and only calls marked [waits] wait for an evaluation. Do not unload the library: a loaded model and
 *           its idle threads last as long as the process.
 * Versions. A program built against this header works with every later library.
 */
#ifndef KINEGRAPH_H
#define KINEGRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KG_API_VERSION 1
#define KG_TRANSFORM_FLOATS 7

typedef int32_t KgStatus;
enum {
    KG_OK = 0,
    KG_FAILED = 1,
    KG_BAD_HANDLE = 2,
    KG_BAD_ARGUMENT = 3,
    KG_INVALID_GRAPH = 4, /* The message shows each fault; kg_graph_check lists them. */
    KG_CONFLICT = 5,      /* Saving would overwrite what something else wrote. */
    KG_REFUSED = 6,       /* Not allowed in the present state. */
    KG_PANIC = 7          /* A bug in Kinegraph. The library can still be used. */
};

typedef int32_t KgSpace;
enum { KG_LOCAL = 0 /* relative to the parent joint */, KG_WORLD = 1 };

typedef uint64_t KgHandle; /* 0 is null. */
typedef KgHandle KgEngine, KgGraph, KgJob, KgCharacter, KgClip, KgProp;

/* ---- The library ---- */

/* The newest KG_API_VERSION that this library serves. */
uint32_t kg_api_version(void);
/* The release, such as "0.1.0". It is never freed. */
const char *kg_version(void);
/* Why this thread's last failed call failed. It is never null, and lasts until the thread's next failure. */
const char *kg_last_error(void);

/* Releasing a job cancels it. When an engine and all its graphs are released, its jobs are cancelled and its threads
 * joined [waits]. */
KgStatus kg_release(KgHandle handle);
/* How many handles are live, for a host's leak test. */
KgStatus kg_handle_count(size_t *count);

/* Gives or withdraws the user's consent to download large models, for the whole process. See kg_job_report. */
KgStatus kg_accept_downloads(bool accept);
/* Keeps the process from starting any download, even the text encoder's, or with NULL lets it again. A node that needs
 * one fails with a message that ends in `reason`, which should say what to switch on. */
KgStatus kg_forbid_downloads(const char *reason);

/* ---- Engines: node types and a cache ---- */

/* `options` is null, or JSON with any of:
 *   "cache": a folder. By default the command line's, so that each finds the other's results.
 *   "plugins": folders or libraries of custom nodes. No graph can name one.
 *   "user_plugins": whether to load those in the user's settings too. By default true. */
KgStatus kg_engine_new(const char *options, KgEngine *engine);
/* Every declaration by name, custom ones included: the "nodes" of `kinegraph nodes --json`. */
KgStatus kg_engine_node_types(KgEngine engine, const char **json);
/* Replaces "plugins" with this JSON list. */
KgStatus kg_engine_set_plugins(KgEngine engine, const char *folders);
/* Swaps in rebuilt plugins, and gives [{"path", "types", "error"}] for each that was loaded, removed or refused since
 * the last poll. After an error the last good build stays. Running jobs keep the code that they began with. */
KgStatus kg_engine_poll(KgEngine engine, const char **json);

/* ---- Graphs ---- */

/* A graph with this TOML, or with no nodes if `text` is null. Its paths are relative to the folder of `path`, which
 * need not exist. */
KgStatus kg_graph_new(KgEngine engine, const char *path, const char *text, KgGraph *graph);
/* Reads a file. Faults in its content are left for kg_graph_check. */
KgStatus kg_graph_open(KgEngine engine, const char *path, KgGraph *graph);
/* {"path", "modified"}. */
KgStatus kg_graph_describe(KgGraph graph, const char **json);
/* Its TOML, with plain line feeds. */
KgStatus kg_graph_text(KgGraph graph, const char **text);
/* {name: {"type", "params": {key: value}, "links": {input: [link]}, "supplied", "gives"}}, as written and in order.
 * "gives" is the type of the first output: "" with none, and null for an unknown node type. */
KgStatus kg_graph_nodes(KgGraph graph, const char **json);
/* [{"message", "help", "line", "text"}], which is empty for a graph that can be evaluated. */
KgStatus kg_graph_check(KgGraph graph, const char **json);
/* Lets it write below this folder too, besides its own, the working folder and those in KINEGRAPH_ALLOW_WRITE. */
KgStatus kg_graph_allow_write(KgGraph graph, const char *folder);

/* Edits keep comments and order, touch no file, and may leave the graph invalid. */

KgStatus kg_graph_set_text(KgGraph graph, const char *text);
/* `fields` is null, or a JSON object of inputs and parameters. */
KgStatus kg_graph_add_node(KgGraph graph, const char *name, const char *type, const char *fields);
/* These two also remove or rename every link to the node. */
KgStatus kg_graph_remove_node(KgGraph graph, const char *node);
KgStatus kg_graph_rename_node(KgGraph graph, const char *node, const char *name);
/* Sets a parameter or an input to a JSON value, such as `7`, `"walk"` or `["a", "b"]`. Null removes the key. */
KgStatus kg_graph_set(KgGraph graph, const char *node, const char *key, const char *value);
/* Sets a list of points, such as a Path's, from three floats each. */
KgStatus kg_graph_set_points(KgGraph graph, const char *node, const char *key, const float *xyz, size_t count);
/* Gives a Character node a character, an Import node a clip, or a Prop node a prop, in place of all its parameters.
 * That lasts until the graph is saved, the node's `type` or `path` changes, or a null `value` withdraws it. */
KgStatus kg_graph_supply(KgGraph graph, const char *node, KgHandle value);

/* Writes each supplied value beside the graph, names that file in its node, and writes the graph, so that it gives the
 * same bytes headless. With a `path`, which may be null, the graph moves there: locks and saved values are copied, and
 * other inputs are named from the new place. Without `overwrite`, a file that something else wrote is a KG_CONFLICT. */
KgStatus kg_graph_save(KgGraph graph, const char *path, bool overwrite);
/* Reads the file again, and drops unsaved edits. */
KgStatus kg_graph_reload(KgGraph graph);
/* Follows outside changes, and tells each once: {"reloaded", "conflict", "inputs": [path]}. A changed file is reloaded
 * unless the graph has unsaved edits, which is a conflict. */
KgStatus kg_graph_poll(KgGraph graph, const char **json);

/* Writes a beat's motion beside the graph and names that file in the node. It must be in the cache, unless `generate`
 * is set [waits]. Like the next two, it needs a valid graph, and does not save it. */
KgStatus kg_graph_lock(KgGraph graph, const char *node, bool generate);
/* The lock file stays. */
KgStatus kg_graph_unlock(KgGraph graph, const char *node);
/* Gives the node a seed that no other has. The beat before the next locked one is linked to it with `before`. */
KgStatus kg_graph_reroll(KgGraph graph, const char *node, int64_t *seed);

/* ---- Shots: a graph as a list of beats ---- */

/* The shot around the Stitch named "shot", or else the first. It works on an invalid graph. The keys are the fields of
 * Python's Shot and Beat (docs/python.md). A character, a clip or a prop is {"node": NAME}, and a guide is {"path":
 * {...}}, {"reach": {...}}, {"pose": {...}} or {"node": NAME}. */
KgStatus kg_shot_read(KgGraph graph, const char **json);
/* Edits the graph, only where it differs, until it holds `shot`; whole or not at all. Keys may be left out. A character,
 * a clip or a prop may also be {"path": FILE} or {"value": HANDLE}. `json` is the shot with its names and seeds. */
KgStatus kg_shot_write(KgGraph graph, const char *shot, const char **json);
/* As kg_graph_unlock, but first removes each `before` that would make two beats from each other. */
KgStatus kg_shot_unlock(KgGraph graph, const char *beat);

/* ---- Jobs: evaluations in the background ---- */

/* Which nodes may run when they are not cached. The others are skipped. */
typedef int32_t KgMayRun;
enum {
    KG_RUN_ALL = 0,
    KG_RUN_EFFECTS = 1,    /* Only exports and bakes. */
    KG_RUN_NOTHING = 2,    /* The cache alone answers. */
    KG_RUN_NO_EXTERNAL = 3 /* All but bakes, for evaluating after each edit. */
};

/* Starts to evaluate these nodes, or all if there are none, as the graph is now. The job keeps their values. */
KgStatus kg_graph_evaluate(KgGraph graph, const char *const *targets, size_t count, KgMayRun may_run, KgJob *job);
/* {"done", "fraction", "label"}. The fraction only rises. */
KgStatus kg_job_progress(KgJob job, const char **json);
/* [waits] for at most `seconds`, which may be 0 or INFINITY. */
KgStatus kg_job_wait(KgJob job, double seconds, bool *done);
/* Returns at once. The job is done when its running nodes have stopped; nothing of theirs is kept. */
KgStatus kg_job_cancel(KgJob job);

/* Until the job is done, these give KG_REFUSED. */

/* {"succeeded", "cancelled", "consent", "warnings", "nodes"}, with "nodes" as `kinegraph run --json` has them.
 * "consent" is null, or describes a download to show to the user before kg_accept_downloads. */
KgStatus kg_job_report(KgJob job, const char **json);
/* A target's value, named as "node" or "node.output". Without one, the message gives the first cause. */
KgStatus kg_job_clip(KgJob job, const char *link, KgClip *clip);
KgStatus kg_job_character(KgJob job, const char *link, KgCharacter *character);

/* ---- Characters, clips and props. None of them ever changes. ---- */

/* A mesh in world space, as it sits on the rest pose. Vertices with no weight are left out. */
typedef struct KgSkin {
    size_t size; /* sizeof(KgSkin) */
    size_t vertex_count;
    size_t triangle_count;
    const float *positions;    /* 3 a vertex */
    const uint32_t *triangles; /* 3 vertices each, counter-clockwise */
    const uint32_t *joints;    /* 4 a vertex */
    const float *weights;      /* 4 a vertex, with any sum */
} KgSkin;

/* A rig whose joints keep their order, names and axes in every result. Names differ; a parent comes before its
 * children, and a root's is -1. `rest` has one transform a joint. `skin` may be null. `bone_map` is the text of a bone
 * map file, or null to find the parts automatically. A rig that is no humanoid is accepted. */
KgStatus kg_character_new(const char *const *names, const int32_t *parents, const float *rest, size_t joint_count,
                          KgSpace space, const KgSkin *skin, const char *bone_map, KgCharacter *character);
KgStatus kg_character_mannequin(KgCharacter *character);
/* {"names", "parents", "problem", "roles", "map", "home", "notes"}.
 *   "problem": why it is no humanoid, or null.
 *   "roles": {part: joint name}. "map" is the same as the text of a bone map file, to correct and pass back.
 *   "home": the transform from shot space to where a supplied rig stood, for kg_clip_move. It is the identity if the
 *   rig stood upright on y = 0, near the origin and facing +Z. */
KgStatus kg_character_describe(KgCharacter character, const char **json);
KgStatus kg_character_joint_count(KgCharacter character, size_t *count);
/* The rest pose that the engine works from. `count` is joints x 7. */
KgStatus kg_character_rest(KgCharacter character, KgSpace space, float *floats, size_t count);

/* `floats` has a transform for every joint of frame 0, then of frame 1, and so on. `fps` is from 1 to 1000. `name`,
 * which may be null, is that of its beat marker. */
KgStatus kg_clip_new(KgCharacter character, double fps, const float *floats, size_t frame_count, KgSpace space,
                     const char *name, KgClip *clip);
/* {"fps", "frames", "joints", "beats": [{"name", "start", "end"}], "events": [{"name", "at"}]}. An end is one past
 * the beat's last frame, and `at` is in seconds. */
KgStatus kg_clip_describe(KgClip clip, const char **json);
KgStatus kg_clip_frame_count(KgClip clip, size_t *count);
/* After RootMotion, a rig that had no root has one more joint, at the front. */
KgStatus kg_clip_character(KgClip clip, KgCharacter *character);
/* `count` is frames x joints x 7. */
KgStatus kg_clip_transforms(KgClip clip, KgSpace space, float *floats, size_t count);

enum { KG_LEFT_HEEL = 1, KG_RIGHT_HEEL = 2, KG_LEFT_TOE = 4, KG_RIGHT_TOE = 8 };

/* What is planted, one byte a frame. A clip without labels has them detected. */
KgStatus kg_clip_contacts(KgClip clip, uint8_t *flags, size_t count);
/* [{"side", "frame"}]: each landing after the first frame. */
KgStatus kg_clip_footfalls(KgClip clip, const char **json);
/* The smooth path over the ground, with the heading. `count` is frames x 7. */
KgStatus kg_clip_root_motion(KgClip clip, float *floats, size_t count);
/* What picking a prop up and putting it down do to it: in each frame, the move from where it would otherwise be. `attach`
 * is the part that carries it at first, or null. `count` is frames x 7. */
KgStatus kg_clip_prop_track(KgClip clip, const char *name, const char *attach, float *floats, size_t count);
/* At another frame rate, with its feet kept planted and its markers moved. */
KgStatus kg_clip_resample(KgClip clip, double fps, KgClip *resampled);
/* The frames from `start` to just before `end`. With `rebase`, it starts at the origin facing +Z: by its root bone if
 * that stays under the body, and otherwise by its hips. */
KgStatus kg_clip_cut(KgClip clip, size_t start, size_t end, bool rebase, KgClip *piece);
/* With one transform applied to every frame, in world space. */
KgStatus kg_clip_move(KgClip clip, const float *transform, KgClip *moved);

/* Fills one `transform`: the world frame of what a body part carries, in a pose of one transform a joint. */
KgStatus kg_character_carrying(KgCharacter character, const char *attach, const float *pose, KgSpace space,
                               float *transform);
/* Three floats a vertex, in shot space, and three indices a triangle. `attach` is null, or the body part that carries
 * it, such as "right_hand"; positions are then in the frame that kg_character_carrying gives. */
KgStatus kg_prop_new(const float *positions, size_t vertex_count, const uint32_t *triangles, size_t triangle_count,
                     const char *attach, KgProp *prop);
/* The same prop, with the name that a prompt calls it by. */
KgStatus kg_prop_named(KgProp prop, const char *name, KgProp *named);

#include "kinegraph_rig.h"

#ifdef __cplusplus
}
#endif

#endif
