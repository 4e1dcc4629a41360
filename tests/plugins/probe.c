/* A plugin that uses every part of the interface, and misbehaves on request. It is built against the frozen header. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kinegraph_node.h"

#ifndef ABI
#define ABI KGN_ABI_VERSION
#endif
#ifndef NAME
#define NAME "probe.Probe"
#endif
#ifndef BUILD
#define BUILD "first"
#endif
#ifndef ENTRY
#define ENTRY kinegraph_plugin
#endif

static int exists(const char *path) {
    FILE *file = fopen(path, "r");
    return file && fclose(file) == 0;
}

static void touch(const char *path) {
    FILE *file = fopen(path, "a");
    if (file) fclose(file);
}

#ifndef QUIET
__attribute__((constructor)) static void on_load(void) { touch("loaded"); }
#endif

static void describe(const kgn_call *call, const kgn_clip *clip) {
    size_t length = 0;
    const uint8_t *table = call->count(call, "table") ? call->file(call, "table", &length) : NULL;
    char text[256];
    snprintf(text, sizeof text, "%s: %d %d %g %s [%.*s] %zu %s", BUILD, (int)call->integer(call, "seed"),
             (int)call->integer(call, "hold"), call->vector(call, "offset")[2], call->text(call, "fault"), (int)length,
             table ? (const char *)table : "", call->count(call, "others"), clip->character->joints[0].name);
    call->report(call, KGN_NOTE, text);
}

static int32_t run(const kgn_call *call, const void *data) {
    const kgn_clip *in = call->clip(call, data, 0);
    const char *fault = call->text(call, "fault");
    describe(call, in);
#ifdef UNDEFINED
    void defined_nowhere(void);
    defined_nowhere();
#endif
    /* Stands for long work, which ends when the test says so. */
    if (call->integer(call, "hold")) touch("started");
    while (call->integer(call, "hold") && !exists("finish")) {
        if (!call->progress(call, 0, 0)) return 0;
    }
    kgn_transform *transforms = malloc(in->transform_count * sizeof *transforms);
    memcpy(transforms, in->transforms, in->transform_count * sizeof *transforms);
    kgn_joint loop = {.name = "loop", .rest.rotation = {0, 0, 0, 1}};
    kgn_character looped = {.size = sizeof looped, .joint_count = 1, .joints = &loop};
    kgn_beat late = {"late", 0, 1000};
    kgn_clip out = *in;
    out.transforms = transforms;
    /* Both take their poses from another clip, and leave the labels as they were. */
    if (!strcmp(fault, "moves") || !strcmp(fault, "anew")) out.transforms = call->clip(call, "others", 0)->transforms;
    if (!strcmp(fault, "anew")) out.source = 0;
    if (!strcmp(fault, "nan")) transforms[3].translation[1] = NAN;
    if (!strcmp(fault, "zero")) memset(transforms, 0, sizeof *transforms);
    if (!strcmp(fault, "short")) out.transform_count--;
    if (!strcmp(fault, "labels")) out.contact_count = 1;
    if (!strcmp(fault, "null")) out.transforms = NULL;
    if (!strcmp(fault, "size")) out.size = 0;
    if (!strcmp(fault, "source")) out.source = 9;
    if (!strcmp(fault, "fps")) out.fps = 0;
    if (!strcmp(fault, "parent")) out.character = &looped;
    if (!strcmp(fault, "beat")) out.beats = &late, out.beat_count = 1;
    if (!strcmp(fault, "undeclared")) call->number(call, "speed");
    if (!strcmp(fault, "error")) call->report(call, KGN_ERROR, "no tail");
    if (strcmp(fault, "forgets")) call->output_clip(call, "clip", &out);
    free(transforms);
    return strcmp(fault, "silent") != 0;
}

static const char *const FAULTS[] = {"none", "nan",    "zero", "short",      "labels", "null",    "size",  "source",
                                     "fps",  "parent", "beat", "undeclared", "error",  "forgets", "silent",
                                     "moves", "anew"};
static const char *const EXTENSIONS[] = {"txt"};

/* As a later header would lay them out. */
static const struct {
    kgn_port port;
    double unknown;
} INPUTS[] = {
    {.port = {.size = sizeof *INPUTS, .name = "clip"}},
    {.port = {.size = sizeof *INPUTS, .name = "others", .links = KGN_LIST}},
};
static const kgn_port OUTPUT = {.size = sizeof OUTPUT, .name = "clip"};

static const kgn_param PARAMS[] = {
    {.size = sizeof *PARAMS, .name = "seed", .kind = KGN_INTEGER, .unit = "takes", .most = 9, .default_numbers = {4}},
    {.size = sizeof *PARAMS, .name = "hold", .kind = KGN_FLAG},
    {.size = sizeof *PARAMS, .name = "offset", .kind = KGN_VECTOR, .default_numbers = {1, 2, 3}},
    {.size = sizeof *PARAMS, .name = "fault", .kind = KGN_CHOICE, .default_text = "none",
     .choice_count = sizeof FAULTS / sizeof *FAULTS, .choices = FAULTS},
    {.size = sizeof *PARAMS, .name = "table", .kind = KGN_FILE, .presence = KGN_OPTIONAL,
     .choice_count = 1, .choices = EXTENSIONS},
};

static const kgn_node NODE = {
    .size = sizeof NODE, .name = NAME, .help = "Passes a clip on.", .run = run, .data = "clip",
    .input_count = 2, .inputs = &INPUTS->port, .param_count = 5, .params = PARAMS, .output_count = 1, .outputs = &OUTPUT};

KGN_EXPORT const kgn_plugin *ENTRY(void) {
    static const kgn_plugin PLUGIN = {.abi_version = ABI, .size = sizeof PLUGIN, .node_count = 1, .nodes = &NODE};
    return &PLUGIN;
}
