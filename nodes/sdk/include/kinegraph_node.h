/* Custom nodes for Kinegraph. A plugin is a shared library that exports `kinegraph_plugin`, and links to nothing of
 * ours. MIT OR Apache-2.0.
 *
 * Space      Metres and seconds, right-handed, Y up. A character at rest faces +Z with its left hand on +X.
 * Text       UTF-8, ended by a zero. NULL is the same as "".
 * Growth     A struct that begins with `size` may gain fields at its end, for which zero keeps the old meaning. Set
 *            `size` to its sizeof and zero what you do not use. Read a field that is newer than your oldest host only
 *            if `size` covers it. Other structs never change. KGN_ABI_VERSION rises only if these rules are broken.
 * Ownership  Nothing is freed by the side that did not allocate it. The host copies whatever it is given.
 * Lifetime   A library is never unloaded, and each rebuild is loaded beside the last with statics of its own.
 * Faults     No C++ exception or longjmp may leave a function here. A crash ends the host.
 */
#ifndef KINEGRAPH_NODE_H
#define KINEGRAPH_NODE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KGN_ABI_VERSION 1

#ifdef _WIN32
#define KGN_EXPORT __declspec(dllexport)
#else
#define KGN_EXPORT __attribute__((visibility("default")))
#endif

/* ---- Values ---- */

/* A rotation followed by a translation. */
typedef struct kgn_transform {
    float translation[3];
    float rotation[4]; /* x, y, z, w. The host normalises it. */
} kgn_transform;

typedef struct kgn_joint {
    const char *name;
    const char *part;   /* Such as "hips" or "left_hand", or "". Ignored in an output, whose bone map is carried over
                           from its source by name, or else found anew. */
    int32_t parent;     /* A lower index, or -1. */
    kgn_transform rest; /* Relative to the parent. */
} kgn_joint;

/* Triangles in world space, as they sit on the rest pose. */
typedef struct kgn_mesh {
    const char *name;
    size_t vertex_count;
    const float *positions; /* Three a vertex. */
    const float *normals;   /* Three a vertex. */
    const uint16_t *joints; /* Four a vertex. */
    const float *weights;   /* Four a vertex. */
    size_t triangle_count;
    const uint32_t *triangles; /* Three a triangle, counter-clockwise. */
} kgn_mesh;

typedef struct kgn_character {
    uint32_t size;
    /* Copied from the input that this was made from, or 0. It brings what is not shown here: the bone map, materials,
     * and the UVs, colours and blend shapes of each mesh that keeps its index and its vertex count. */
    uint32_t source;
    size_t joint_count;
    const kgn_joint *joints;
    size_t mesh_count;
    const kgn_mesh *meshes;
} kgn_character;

typedef struct kgn_beat {
    const char *name;
    size_t start; /* Its first frame. */
    size_t end;   /* One past its last. */
} kgn_beat;

/* The bits of a frame's contact label. The host clears those of a foot that a node has lifted or dragged. */
enum { KGN_LEFT_HEEL = 1, KGN_RIGHT_HEEL = 2, KGN_LEFT_TOE = 4, KGN_RIGHT_TOE = 8 };

typedef struct kgn_clip {
    uint32_t size;
    /* Copied from the input that this was made from, or 0. It brings that clip's guides and style, if the two last
     * equally long. Give 0 if the motion is moved or retimed so that they no longer hold. */
    uint32_t source;
    const kgn_character *character;
    double fps;
    size_t frame_count;
    size_t transform_count;          /* frame_count * character->joint_count. */
    const kgn_transform *transforms; /* Each joint of frame 0 relative to its parent, then frame 1, and so on. */
    size_t contact_count;            /* frame_count, or 0 for a clip without labels. */
    const uint8_t *contacts;
    size_t beat_count;
    const kgn_beat *beats;
} kgn_clip;

/* ---- A run ---- */

enum { KGN_NOTE, KGN_WARNING, KGN_ERROR };

/* What the host offers to one run of one node.
 *
 * Thread     Call each function only on the thread that called `run`, and only until `run` returns.
 * Ownership  Each pointer that a function returns, and all that it leads to, belongs to the host. It is read-only, and
 *            valid until `run` returns. Each argument stays yours, and need only be valid until the function returns.
 * Errors     A function that fails gives 0 or NULL, and fails the node with a message whatever `run` returns. Asking
 *            for what is undeclared, of another kind or not given is such a failure; ask `count` first.
 */
typedef struct kgn_call kgn_call;
struct kgn_call {
    uint32_t size;
    void *host; /* Private. */

    /* How many links an input has; for a parameter, 1 if it has a value. Otherwise 0. It never fails. */
    size_t (*count)(const kgn_call *call, const char *name);
    /* The value of an input's link. `index` is 0 unless the input is a list. */
    const kgn_clip *(*clip)(const kgn_call *call, const char *input, size_t index);
    const kgn_character *(*character)(const kgn_call *call, const char *input, size_t index);

    /* A KGN_INTEGER, or a KGN_FLAG as 0 or 1. */
    int64_t (*integer)(const kgn_call *call, const char *param);
    double (*number)(const kgn_call *call, const char *param);
    /* Three numbers. */
    const double *(*vector)(const kgn_call *call, const char *param);
    /* A KGN_TEXT, a KGN_CHOICE, or the name of a KGN_FILE. */
    const char *(*text)(const kgn_call *call, const char *param);
    /* The content of a KGN_FILE, whose length is written to `length`. The node runs again when it changes. */
    const uint8_t *(*file)(const kgn_call *call, const char *param, size_t *length);

    /* Check and copy a value, and give 1. Every declared output needs one. */
    int32_t (*output_clip)(const kgn_call *call, const char *output, const kgn_clip *clip);
    int32_t (*output_character)(const kgn_call *call, const char *output, const kgn_character *character);

    /* Tells the user something. KGN_ERROR fails the node. */
    void (*report)(const kgn_call *call, uint32_t level, const char *message);
    /* Shows progress, and gives 0 once the run is cancelled: return soon, with anything. */
    int32_t (*progress)(const kgn_call *call, uint64_t done, uint64_t total);
};

/* ---- Declarations. They are read once, just after `kinegraph_plugin` returns, and stay yours. ---- */

enum { KGN_CLIP, KGN_CHARACTER };
enum { KGN_ONE, KGN_ONE_OR_NONE, KGN_LIST };

typedef struct kgn_port {
    uint32_t size;
    const char *name;
    const char *help;
    uint32_t type;  /* KGN_CLIP or KGN_CHARACTER. */
    uint32_t links; /* For an input: KGN_ONE, KGN_ONE_OR_NONE or KGN_LIST. */
} kgn_port;

enum { KGN_NUMBER, KGN_INTEGER, KGN_FLAG, KGN_VECTOR, KGN_TEXT, KGN_CHOICE, KGN_FILE };
enum { KGN_HAS_DEFAULT, KGN_REQUIRED, KGN_OPTIONAL };

typedef struct kgn_param {
    uint32_t size;
    const char *name;
    const char *help;
    uint32_t kind;     /* KGN_NUMBER and so on. */
    uint32_t presence; /* KGN_HAS_DEFAULT, KGN_REQUIRED or KGN_OPTIONAL. */
    const char *unit;
    double least, most;          /* The range, which may be infinite. Two zeros mean none. */
    double default_numbers[3];   /* All three for a vector; the first for a number, an integer or a flag. */
    const char *default_text;    /* For a text, a choice or a file. */
    size_t choice_count;
    const char *const *choices;  /* A choice's words, or a file's extensions. */
} kgn_param;

typedef struct kgn_node {
    uint32_t size;
    const char *name; /* "vendor.Name". */
    const char *help;
    size_t input_count;
    const kgn_port *inputs;
    size_t param_count;
    const kgn_param *params;
    size_t output_count;
    const kgn_port *outputs;
    /* Gives 1 on success. It is called on any thread, and on several at once. Results are cached, so it may depend
     * only on what `call` gives it. */
    int32_t (*run)(const kgn_call *call, const void *data);
    const void *data; /* Passed to `run`. It must stay valid for the life of the process. */
} kgn_node;

typedef struct kgn_plugin {
    uint32_t abi_version; /* KGN_ABI_VERSION. It comes first in every version. */
    uint32_t size;
    size_t node_count;
    const kgn_node *nodes;
    const char *error; /* Why the plugin cannot be used, if it cannot. */
} kgn_plugin;

/* The one export. It is called once for each time that the library is loaded, on any thread. */
KGN_EXPORT const kgn_plugin *kinegraph_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
