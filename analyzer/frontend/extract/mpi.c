/* mpi.c: MPI. The figures are those of one rank, and a message is a note that carries its bytes. */
#include "analyzer/frontend/extract/library.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

/* A row has one of these for each argument. A buffer is followed by its count, at once or later, and then its type. */
typedef enum {
    MPI_ROLE_OTHER = '-',
    MPI_ROLE_READ = 'r',    /* a buffer */
    MPI_ROLE_WRITTEN = 'w', /* a buffer, or a result */
    MPI_ROLE_COUNT = 'n',
    MPI_ROLE_COUNTS = 'v', /* one for each rank, in an array */
    MPI_ROLE_TYPE = 't',
} MpiRole;

static const struct {
    bool communicates;
    const char *roles, *symbols;
} routines[] = {
    {true, "rnt---", "MPI_Send MPI_?send"},
    {true, "rnt---w", "MPI_Isend MPI_I?send"},
    {true, "wnt---w", "MPI_Recv MPI_Irecv"},
    {true, "rnt--wnt---w", "MPI_Sendrecv"},
    {true, "wnt-----w", "MPI_Sendrecv_replace"},
    {true, "wnt--", "MPI_Bcast"},
    {true, "wnt--w", "MPI_Ibcast"},
    {true, "rwnt--", "MPI_Allreduce MPI_Scan MPI_Exscan"},
    {true, "rwnt--w", "MPI_Iallreduce"},
    {true, "rwnt---", "MPI_Reduce"},
    {true, "rntw---", "MPI_Allgather MPI_Alltoall"},
    {true, "rntw----", "MPI_Gather MPI_Allgatherv"},
    {true, "rntw-----", "MPI_Gatherv"},
    {true, "r--wnt--", "MPI_Scatter"},
    {true, "r---wnt--", "MPI_Scatterv"},
    {true, "rv-tw----", "MPI_Alltoallv"},
    {true, "-", "MPI_Barrier"},
    {true, "ww", "MPI_Wait"},
    {true, "www", "MPI_Test"},
    {true, "-ww", "MPI_Waitall"},
    {true, "-www", "MPI_Waitany MPI_Testall"},
    {true, "---w", "MPI_Probe"},
    {false, "ww", "MPI_Get_processor_name"},
    {false, "---w", "MPI_Init_thread MPI_Comm_split MPI_Cart_coords"},
    {false, "--w", "MPI_Get_count MPI_Type_contiguous MPI_Dims_create"},
    {false, "----w", "MPI_Type_vector"},
    {false, "-----w", "MPI_Cart_create"},
    {false, "---ww", "MPI_Cart_shift"},
    {false, "-w", "MPI_Type_size"},
    {false, "w", "MPI_Initialized MPI_Finalized MPI_Comm_free MPI_Type_commit MPI_Type_free MPI_Request_free"},
    {false, "--", "MPI_Init MPI_Abort"},
    {false, "", "MPI_Finalize MPI_Wtick"},
};

static const IrType word = {.kind = IR_INTEGER, .precision = PRECISION_INT32, .bits = 32, .lanes = 1, .bytes = 4};

/* Open MPI's types are the addresses of globals. MPICH's are numbers, with the size in their second byte. */
static int64_t type_bytes(const Extractor *ex, const Expr *type) {
    static const struct {
        int64_t bytes;
        const char *names;
    } types[] = {
        {1, "byte packed char *signed_char c_bool *int8_t"},
        {2, "*short *int16_t"},
        {4, "int unsigned wchar float *int32_t"},
        {8, "double long unsigned_long *long_long* *int64_t 2int float_int c_float_complex"},
        {12, "double_int long_int"},
        {16, "long_double c_double_complex"},
    };
    const char *prefix = "ompi_mpi_";
    if (type && type->kind == EXPR_CONSTANT)
        return type->value >> 24 == 0x4c ? type->value >> 8 & 0xff : 0;
    const Object *object = type && type->kind == EXPR_BASE ? object_of(ex, type) : NULL;
    if (!object || !object->global || !text_starts_with(object->global->symbol, prefix))
        return 0;
    for (size_t k = 0; k < COUNT_OF(types); k++)
        if (symbol_matches(types[k].names, object->global->symbol + strlen(prefix)))
            return types[k].bytes;
    return 0;
}

static const Expr *message_bytes(Extractor *ex, const KnownCall *call, const char *roles) {
    const Expr *bytes = ex->zero, *count = NULL;
    for (size_t k = 0; roles[k]; k++) {
        if (roles[k] == MPI_ROLE_COUNT)
            count = call->args[k].expr;
        if (roles[k] != MPI_ROLE_TYPE)
            continue;
        int64_t item = type_bytes(ex, call->args[k].expr);
        if (!item || !count || !is_fixed(count) || expr_has(count, EXPR_BASE))
            return NULL;
        bytes = expr_add(ex->pool, bytes, expr_scale(ex->pool, count, item));
    }
    return bytes;
}

static void communicate(Extractor *ex, const KnownCall *call, const char *roles) {
    if (ex->probes)
        return;
    const char *routine = arena_strdup(ex->arena, call->symbol);
    Node *node = emit_node(ex, NODE_NOTE);
    node->note = note_about(NOTE_COMMUNICATION, routine, ex->loc,
                            arena_printf(ex->arena, "`%s` communicates with other ranks", routine), NULL);
    node->message_bytes = message_bytes(ex, call, roles);
}

static bool is_predefined(const Extractor *ex, const Expr *communicator, const char *symbol, int64_t number) {
    const Object *handle = object_of(ex, communicator);
    return handle && handle->global ? text_equal(handle->global->symbol, symbol) : expr_is(communicator, number);
}

static bool is_parameter(const Extractor *ex, const Expr *value) {
    const Frame *frame = ex->frame;
    while (frame->caller)
        frame = frame->caller;
    for (size_t k = 0; k < frame->function->body->parameters.count; k++)
        if (frame->values[k].expr == value)
            return true;
    return false;
}

static const Expr *world_place(Extractor *ex, bool is_rank) {
    const Expr **size = is_rank ? &ex->mpi.rank : &ex->mpi.ranks;
    const char *own = is_rank ? SIZE_NAME_RANK : SIZE_NAME_RANKS;
    if (*size)
        return *size;
    *size = new_size(ex, (Size){.name = own,
                                .loc = ex->loc,
                                .bits = word.bits,
                                .has_default = !is_rank,
                                .default_value = !is_rank,
                                .fallback = is_rank ? ex->zero : NULL});
    VEC_PUSH(ex->arena, ex->nest->sizes.items[(*size)->value].aliases, own);
    return *size;
}

/* `--ranks` describes one communicator: the world, or else the first that the analysed function is handed. Any other is
 * only assumed to be like it. */
static void doubt_communicator(Extractor *ex, const KnownCall *call, bool is_world) {
    const Expr *communicator = call->args[0].expr, *reach = ex->reach;
    if (!ex->mpi.described && (is_world || is_parameter(ex, communicator)))
        ex->mpi.described = communicator;
    if (communicator == ex->mpi.described)
        return;
    ex->reach = expr_and(ex->pool, reach, expr_less(ex->pool, ex->one, world_place(ex, false)));
    emit_note(ex, NOTE_CALL_ASSUMED, call->name, "analyse a caller that makes the communicator",
              "a communicator other than `MPI_COMM_WORLD` is assumed to hold all ranks");
    ex->reach = reach;
}

/* NULL if it is not known: once the function has split a communicator, one that it holds is likely to have fewer. */
static const Expr *place_in(Extractor *ex, const KnownCall *call, const AddressCase *result) {
    bool is_rank = text_ends_with(call->symbol, "rank");
    const Expr *communicator = call->args[0].expr;
    if (is_predefined(ex, communicator, "ompi_mpi_comm_self", 0x44000001))
        return expr_constant(ex->pool, !is_rank);
    bool is_world = communicator->kind == EXPR_CONSTANT || is_predefined(ex, communicator, "ompi_mpi_comm_world", 0);
    if (!is_world && ex->mpi.has_split)
        return NULL;
    doubt_communicator(ex, call, is_world);
    const Expr *size = world_place(ex, is_rank);
    if (result->offset->kind != EXPR_CONSTANT)
        return size;
    const char *name = place_name(ex, result->object, result->offset->value);
    Size *named = &ex->nest->sizes.items[size->value];
    if (text_equal(named->name, is_rank ? SIZE_NAME_RANK : SIZE_NAME_RANKS))
        named->name = name;
    else
        strings_add_once(ex->arena, &named->aliases, name);
    return size;
}

static void tell_place(Extractor *ex, const KnownCall *call) {
    AddressCase results[MAX_ADDRESS_CASES];
    bool is_plain = call->args[0].expr && call->args[1].expr && address_cases(ex, call->args[1].expr, results) == 1;
    const Expr *value = is_plain ? place_in(ex, call, &results[0]) : NULL;
    if (value)
        access_store(ex, call->args[1], &word, (Value){.expr = value}, (AccessFlags){0});
    else
        access_unknown_write(ex, call->args[1]);
}

static size_t row_of(const KnownCall *call) {
    size_t row = 0;
    while (row < COUNT_OF(routines) &&
           (strlen(routines[row].roles) != call->count || !symbol_matches(routines[row].symbols, call->symbol)))
        row++;
    return row;
}

static bool call_c_binding(Extractor *ex, KnownCall *call, const IrType *handle) {
    size_t row = row_of(call);
    if (symbol_matches("MPI_Comm_size MPI_Comm_rank", call->symbol) && call->count == 2) {
        tell_place(ex, call);
    } else if (text_equal(call->symbol, "MPI_Comm_dup") && call->count == 2) { /* it has the same ranks */
        library_keep_order(ex);
        access_store(ex, call->args[1], handle, call->args[0], (AccessFlags){0});
    } else if (row < COUNT_OF(routines)) {
        library_keep_order(ex);
        ex->mpi.has_split |= symbol_matches("MPI_Comm_split MPI_Cart_create", call->symbol);
        if (routines[row].communicates)
            communicate(ex, call, routines[row].roles);
        if (text_equal(call->symbol, "MPI_Abort") && !depends_on_data(facts_here(ex)))
            emit_note(ex, NOTE_PATH_ASSUMED, "MPI_Abort", NULL,
                      "`MPI_Abort` does not return, but what follows is assumed to run");
        for (size_t k = 0; k < call->count; k++)
            if (routines[row].roles[k] == MPI_ROLE_WRITTEN) /* a broadcast hands on what one rank had there */
                (symbol_matches("MPI_Bcast MPI_Ibcast", call->symbol) ? access_unknown_write
                                                                      : access_fresh_write)(ex, call->args[k]);
    } else {
        return false;
    }
    const IrType *type = call->instruction->type;
    call->result = ir_is_scalar_integer(type) ? (Value){.expr = ex->zero} : opaque_value(ex, (Value){0}, type);
    return true;
}

/* Fortran passes numbers and handles by reference, and gets the status in one more argument. Its `MPI_Init` has no
 * command line. */
static bool call_by_reference(Extractor *ex, KnownCall *call) {
    enum { MOST_ARGUMENTS = 16 };
    Value args[MOST_ARGUMENTS] = {0};
    char *symbol = arena_printf(ex->arena, "MPI_%.*s", (int)(strlen(call->symbol) - strlen("mpi__")),
                                call->symbol + strlen("mpi_"));
    symbol[strlen("MPI_")] = (char)toupper((unsigned char)symbol[strlen("MPI_")]);
    size_t skipped = text_starts_with(symbol, "MPI_Init") && !text_equal(symbol, "MPI_Initialized") ? 2 : 0;
    if (!call->count || call->count + skipped > MOST_ARGUMENTS)
        return false;
    KnownCall plain = {symbol, symbol, call->instruction, args, .count = call->count - 1 + skipped};
    size_t row = row_of(&plain);
    const char *roles = row < COUNT_OF(routines) ? routines[row].roles : "-w";
    for (size_t k = skipped; k < plain.count && roles[k]; k++) {
        args[k] = call->args[k - skipped];
        if (strchr("-nt", roles[k]))
            args[k] = (Value){.expr = access_peek(ex, args[k], &word)};
    }
    if (!call_c_binding(ex, &plain, &word))
        return false;
    access_poke(ex, call->args[call->count - 1], &word, (Value){.expr = ex->zero});
    return true;
}

bool call_mpi(Extractor *ex, KnownCall *call) {
    if (text_starts_with(call->symbol, "MPI_"))
        return call_c_binding(ex, call, call->instruction->operands[0].type);
    return symbol_matches("mpi_?*_", call->symbol) && call_by_reference(ex, call);
}
