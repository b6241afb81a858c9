/* offload.c: OpenMP's and OpenACC's constructs for a device, which arrive as the calls that markers.h lists. Their
 * copies become notes, and their loops are marked; models/nest/offload.h makes launches of those. */
#include "analyzer/frontend/extract/kernel.h"

#include "analyzer/frontend/source/pragmas.h"
#include "models/nest/tree.h"

#include <string.h>

enum { LARGEST_SCALAR_BYTES = 16 };

typedef struct DeviceConstruct DeviceConstruct;

/* Data on the device. A whole object is there or not, apart from the rows that a loop maps one by one. */
typedef struct {
    const Object *object;
    const Expr *row; /* its address, if that changes; else NULL */
    int references;
    const DeviceConstruct *first; /* that brought it there */
} Resident;

typedef struct {
    Resident *resident;
    const Expr *address, *bytes;
    bool is_copied_back;
} MappedData;

struct DeviceConstruct {
    DeviceConstruct *outer;
    DeviceRole role;
    SourceLoc loc;
    size_t first_id, first_place, began; /* of its nodes, in the nest and in the list that they go to; and its step */
    VEC(MappedData) mapped;
};

struct Offload {
    DeviceConstruct *open;
    VEC(Resident *) residents;
};

static Resident *resident_at(Extractor *ex, const Expr *address) {
    const Object *object = address ? object_of(ex, address) : NULL;
    const Expr *row = object && object->array->kind == ARRAY_INDIRECT && !is_fixed(address) ? address : NULL;
    VEC_EACH (known, ex->offload->residents)
        if ((*known)->object == object && (*known)->row == row)
            return *known;
    Resident *resident = arena_copy(&ex->scratch, &(Resident){.object = object, .row = row}, sizeof(Resident));
    if (object)
        VEC_PUSH(&ex->scratch, ex->offload->residents, resident);
    return resident;
}

static void begin(Extractor *ex, const KnownCall *call) {
    DeviceConstruct *construct = ARENA_NEW(&ex->scratch, DeviceConstruct);
    const Expr *role = call_argument(call, 0).expr;
    *construct = (DeviceConstruct){
        ex->offload->open,    role ? (DeviceRole)role->value : PRAGMA_ON_HOST,        ex->loc,
        ex->nest->node_count, .first_place = ex->out->count ? ex->out->count - 1 : 0, .began = ex->steps};
    ex->offload->open = construct;
}

/* A probe runs a loop's body once more, so it counts only the references that end with their construct. */
static void map(Extractor *ex, const KnownCall *call) {
    DeviceConstruct *construct = ex->offload->open;
    const Expr *address = call_argument(call, 1).expr, *bytes = call_argument(call, 2).expr;
    if (!construct || !call_argument(call, 0).expr || (ex->probes && construct->role >= PRAGMA_ENTERS))
        return;
    unsigned how = (unsigned)call->args[0].expr->value;
    Resident *resident = resident_at(ex, address);
    if (how & MAP_WHOLE && resident->object && bytes && expr_is(bytes, call->instruction->operands[1].type->bytes) &&
        resident->object->array->bytes != bytes) /* a pointer, which may be a parameter that is written as an array */
        bytes = resident->object->array->kind == ARRAY_ARGUMENT ? expr_unknown(ex->pool) : NULL;
    if (construct->role == PRAGMA_EXITS)
        resident->references = how & MAP_FINAL || !resident->references ? 0 : resident->references - 1;
    if (!resident->references)
        resident->first = construct;
    bool moves = how & MAP_ALWAYS || construct->role == PRAGMA_UPDATES || resident->first == construct;
    if (moves && how & MAP_TO)
        host_emit_copy(ex, NOTE_COPY_TO_DEVICE, address, bytes);
    if (moves && how & MAP_FROM && construct->role >= PRAGMA_ENTERS)
        host_emit_copy(ex, NOTE_COPY_TO_HOST, address, bytes);
    resident->references += construct->role <= PRAGMA_ENTERS;
    if (construct->role < PRAGMA_ENTERS)
        VEC_PUSH(&ex->scratch, construct->mapped, (MappedData){resident, address, bytes, moves && how & MAP_FROM});
}

static bool is_resident(const Extractor *ex, const Object *object) {
    VEC_EACH (resident, ex->offload->residents)
        if ((*resident)->object == object && (*resident)->references)
            return true;
    return false;
}

/* Both standards copy an array in and out if no clause names it. What a pointer leads to must be there already. */
static void map_implicitly(Extractor *ex, const DeviceConstruct *construct, const Object *object) {
    const Array *array = object->array;
    bool is_own = object->born >= construct->began;
    if (is_own || is_resident(ex, object) || (array->kind == ARRAY_LOCAL && !object->in_memory) ||
        (array->bytes && array->bytes->kind == EXPR_CONSTANT && array->bytes->value <= LARGEST_SCALAR_BYTES))
        return;
    bool is_declared = array->bytes && (array->kind == ARRAY_GLOBAL || array->kind == ARRAY_LOCAL);
    emit_note(ex, NOTE_KERNEL_ASSUMED, array->name, "name it in a data clause",
              "no data clause here has `%s`, which %s", array->name,
              is_declared ? "is taken to be copied in and out" : "is taken to be on the device already");
    if (!is_declared)
        return;
    host_emit_copy(ex, NOTE_COPY_TO_DEVICE, object->base, array->bytes);
    host_emit_copy(ex, NOTE_COPY_TO_HOST, object->base, array->bytes);
}

static void offload_nodes(Extractor *ex, const DeviceConstruct *construct) {
    size_t count = ex->out->count;
    NodeList latest = list_slice(ex->out, construct->first_place < count ? construct->first_place : count, count);
    NodeList all = tree_flatten(&ex->scratch, &latest), loops = {0};
    Map seen = {0};
    VEC_EACH (item, all) {
        Node *node = *item;
        if (node->id < construct->first_id)
            continue;
        if (node->kind == NODE_LOOP) {
            node->loop.offloading = construct->role == PRAGMA_RUNS_FREELY ? OFFLOAD_BY_COMPILER : OFFLOAD_BY_PRAGMAS;
            VEC_PUSH(&ex->scratch, loops, node);
        }
        if (node->kind != NODE_ACCESS || map_get(&seen, node->access.array))
            continue;
        map_put(&ex->scratch, &seen, node->access.array, node);
        bool is_private = node->access.is_private;
        VEC_EACH (loop, loops)
            is_private = is_private || loop_declares(*loop, node->access.array);
        if (!is_private)
            map_implicitly(ex, construct, ex->objects.items[node->access.array->index]);
    }
}

static void end(Extractor *ex) {
    DeviceConstruct *construct = ex->offload->open;
    if (!construct)
        return;
    ex->loc = construct->loc;
    if (!ex->probes && (construct->role == PRAGMA_RUNS || construct->role == PRAGMA_RUNS_FREELY))
        offload_nodes(ex, construct);
    VEC_EACH (data, construct->mapped) {
        data->resident->references -= data->resident->references > 0;
        if (data->is_copied_back)
            host_emit_copy(ex, NOTE_COPY_TO_HOST, data->address, data->bytes);
    }
    ex->offload->open = construct->outer;
}

bool call_offload(Extractor *ex, KnownCall *call) {
    const char *name = strstr(call->symbol, "rafter_device_");
    if (!name)
        return false;
    ex->offload = ex->offload ? ex->offload : ARENA_NEW(&ex->scratch, struct Offload);
    if (text_starts_with(name, "rafter_device_begin"))
        begin(ex, call);
    else if (text_starts_with(name, "rafter_device_map"))
        map(ex, call);
    else
        end(ex);
    return true;
}
